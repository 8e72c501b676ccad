// @ts-check
// Reads Vitest's own record of a run. A --reporter flag would replace the project's reporters.
'use strict';
const { pathToFileURL } = require('url');
const report = require('./report.cjs');

/** @typedef {{name: string, mode: string, tasks?: Task[], result?: {state: string, errors?: Error[]}}} Task */
/** @typedef {Task & {filepath: string, projectName?: string}} File */
/** @typedef {{state: {getFiles(): File[], getUnhandledErrors(): Error[]}}} Vitest */

/** @type {Vitest | undefined} */
let vitest;

/**
 * @param {string} group
 * @param {string[]} titles
 * @param {Task} task
 */
function visit(group, titles, task) {
  const { state, errors } = task.result || {};
  if (!task.tasks) return report.test(group, titles, state === 'pass' || state === 'fail' ? state : 'skip');
  // A file has errors if it does not load, and a describe block if one of its hooks fails.
  if (state === 'fail' && errors && errors.length > 0) {
    if (titles.length === 0 && task.tasks.length === 0) report.broken(errors[0]);
    else report.test(group, [...titles, '(hook)'], 'fail');
  }
  for (const inner of task.tasks) visit(group, [...titles, inner.name], inner);
}

/** @param {Vitest | undefined} found */
function follow(found) {
  if (vitest || !found || !found.state) return;
  vitest = found;
  report.begin();
  process.on('exit', () => {
    for (const file of found.state.getFiles()) visit(file.filepath + (file.projectName ? ` (${file.projectName})` : ''), [], file);
    for (const error of found.state.getUnhandledErrors()) report.broken(error);
    report.end();
  });
}

/**
 * Has reporters and sequencers show us the Vitest object that they are given.
 * @param {Record<string, any>} classes
 */
function listenIn(classes) {
  for (const each of Object.values(classes)) {
    for (const method of ['onInit', 'sort']) {
      const original = each && each.prototype && each.prototype[method];
      if (typeof original !== 'function') continue;
      /** @param {any[]} args */
      each.prototype[method] = function (...args) {
        follow(method === 'onInit' ? args[0] : this.ctx);
        return original.apply(this, args);
      };
    }
  }
}

/** @param {string} root the folder of the vitest package */
exports.watch = (root) => {
  const Module = /** @type {any} */ (require('module'));
  const runMain = Module.runMain;
  /** @param {unknown[]} args */
  Module.runMain = async (...args) => {
    // Which of the two has the reporters depends on the version.
    for (const name of ['node', 'reporters']) await import(pathToFileURL(`${root}/dist/${name}.js`).href).then(listenIn, () => {});
    runMain(...args);
  };
};

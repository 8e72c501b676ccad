// @ts-check
// A Jest reporter, and the means to add it to those that the project has.
'use strict';
const report = require('./report.cjs');

/** @typedef {{ancestorTitles: string[], title: string, status: string}} Assertion */
/** @typedef {{testFilePath: string, testResults: Assertion[], testExecError?: Error, failureMessage?: string}} FileResult */

class Reporter {
  /**
   * @param {unknown} _test
   * @param {FileResult} file
   */
  onTestResult(_test, file) {
    if (file.testExecError) report.broken(file.testExecError.message ? file.testExecError : { message: file.failureMessage });
    for (const { ancestorTitles, title, status } of file.testResults) {
      report.test(file.testFilePath, [...ancestorTitles, title], status === 'passed' ? 'pass' : status === 'failed' ? 'fail' : 'skip');
    }
  }

  onRunStart() {
    report.begin();
  }

  onRunComplete() {
    report.end();
  }

  /** Adds the reporter once Jest has read its settings: a flag would replace the project's reporters. */
  static watch() {
    const Module = /** @type {any} */ (require('module'));
    const load = Module._load;
    /** @param {string} request */
    Module._load = function (request) {
      const loaded = load.apply(this, arguments);
      if (request !== 'jest-config' || !loaded.readConfigs) return loaded;
      /** @param {unknown[]} args */
      const readConfigs = (...args) => {
        const configs = loaded.readConfigs(...args);
        return configs.then ? configs.then(withReporter) : withReporter(configs);
      };
      return new Proxy({}, { get: (_, name) => (name === 'readConfigs' ? readConfigs : loaded[name]) });
    };
  }
}

/** @param {{globalConfig: {reporters?: unknown[]}}} configs */
function withReporter(configs) {
  const reporters = [...(configs.globalConfig.reporters || [['default', {}]]), [__filename, {}]];
  return { ...configs, globalConfig: Object.freeze({ ...configs.globalConfig, reporters }) };
}

module.exports = Reporter;

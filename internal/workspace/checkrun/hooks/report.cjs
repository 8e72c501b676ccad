// @ts-check
// Sends results to replaybench. The fields are those of finding, in findings.go.
'use strict';
const { openSync, writeSync } = require('fs');
const { stringify } = JSON;

/** @type {number | undefined} */
let pipe;
/** @type {Map<string, number>} */
const seen = new Map();

/** @param {object} finding */
function send(finding) {
  if (pipe !== undefined) writeSync(pipe, stringify(finding) + '\n');
}

/** Begins a run, and hides the pipe from any runner that the tests start. */
exports.begin = () => {
  const name = process.env.REPLAYBENCH_RESULTS;
  delete process.env.REPLAYBENCH_RESULTS;
  if (name) pipe = openSync(name, 'a');
  seen.clear();
  send({ Runs: 1 });
};

exports.end = () => send({ Runs: -1 });

/**
 * Reports a test. A title that a file uses again gets a number.
 * @param {string} file
 * @param {string[]} titles
 * @param {'pass' | 'fail' | 'skip'} status
 */
exports.test = (file, titles, status) => {
  const id = stringify([file, titles]);
  const repeat = (seen.get(id) || 0) + 1;
  seen.set(id, repeat);
  send({ Group: file, Titles: titles.map((title) => String(title).slice(0, 300)), Repeat: repeat, Status: status });
};

/**
 * Reports a failure that belongs to no test.
 * @param {{name?: string, message?: string} | undefined} error
 */
exports.broken = (error) => {
  const text = error && error.message ? `${error.name || 'Error'}: ${error.message}` : String(error);
  send({ Broken: text.slice(0, 600) });
};

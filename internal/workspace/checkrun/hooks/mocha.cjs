// @ts-check
// Listens to Mocha's runner, since Mocha takes only one reporter.
'use strict';
const report = require('./report.cjs');

/** @typedef {{file?: string, parent?: Test, titlePath(): string[]}} Test */

/** @type {Map<string, 'pass' | 'fail' | 'skip'>} */
const statuses = new Map([['pass', 'pass'], ['fail', 'fail'], ['pending', 'skip']]);

/** @param {string} root the folder of the mocha package */
exports.watch = (root) => {
  const loaded = require(root);
  const Mocha = loaded.Runner && loaded.prototype ? loaded : loaded.default;
  const { emit } = Mocha.Runner.prototype;
  /** @type {unknown} */
  let outermost;
  /**
   * @param {string} event
   * @param {Test} test
   * @param {Error} error
   */
  Mocha.Runner.prototype.emit = function (event, test, error) {
    if (event === 'start' && !outermost) {
      outermost = this;
      report.begin();
    }
    const status = statuses.get(event);
    if (this === outermost && status) {
      const file = test.file || (test.parent && test.parent.file);
      if (file) report.test(file, test.titlePath(), status);
      else if (status === 'fail') report.broken(error);
    }
    if (this === outermost && event === 'end') report.end();
    return emit.apply(this, arguments);
  };

  const { loadFilesAsync } = Mocha.prototype;
  Mocha.prototype.loadFilesAsync = function () {
    return loadFilesAsync.apply(this, arguments).catch((/** @type {Error} */ error) => {
      if (!outermost) {
        report.begin();
        report.broken(error);
        report.end();
      }
      throw error;
    });
  };
};

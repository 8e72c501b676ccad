// @ts-check
// Every Node process of a check loads this first. It acts only in a test runner.
'use strict';
const fs = require('fs');
const path = require('path');

function start() {
  // The wrapper for node leaves PATH as it found it, but a script that npm runs needs it again.
  const wrappers = path.join(__dirname, 'node');
  const dirs = (process.env.PATH || '').split(':');
  if (!dirs.includes(wrappers)) process.env.PATH = [wrappers, ...dirs].join(':');

  let script = process.argv[1] || '';
  try {
    script = fs.realpathSync(script);
  } catch {
    // Node was given no file, or one without its extension.
  }
  const vitest = /^(.*\/vitest)\/(vitest\.mjs|dist\/cli\.m?js)$/.exec(script);
  const mocha = /^(.*\/mocha)\/(bin\/_?mocha|lib\/cli\/cli)(\.[cm]?js)?$/.exec(script);
  if (vitest) require('./vitest.cjs').watch(vitest[1]);
  else if (mocha) require('./mocha.cjs').watch(mocha[1]);
  // Other tools run Jest in their own process, as react-scripts does.
  else if (script.includes('/node_modules/')) require('./jest.cjs').watch();
}

// A runner that a test starts belongs to that test.
const insideTest = process.env.NODE_TEST_CONTEXT || process.env.PYTEST_CURRENT_TEST;
if (process.env.REPLAYBENCH_RESULTS && !insideTest) start();

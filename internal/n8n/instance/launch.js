// Starts n8n: node launch.js PACKAGE COMMAND [ARGUMENT...]
'use strict';

const fs = require('node:fs');
const Module = require('node:module');
const path = require('node:path');

const n8n = process.argv[2];

// Standard input ends when our parent wants us to stop, or has itself died.
process.stdin.resume().unref?.();
process.stdin.on('close', () => {
  Module.flushCompileCache?.();
  if (process.platform !== 'win32') process.kill(0, 'SIGKILL'); // our own group
  process.exit(1);
});

// These come in a file because an environment has a small limit on its size.
Object.assign(process.env, JSON.parse(fs.readFileSync(process.env.EVIDENCE_VALUES, 'utf8')));

// n8n refuses to switch off a module that its version does not have.
process.env.N8N_DISABLED_MODULES = process.env.N8N_DISABLED_MODULES.split(',')
  .filter((name) => [name, `${name}.ee`].some((dir) => fs.existsSync(path.join(n8n, 'dist', 'modules', dir))))
  .join(',');
if (!process.env.N8N_DISABLED_MODULES) delete process.env.N8N_DISABLED_MODULES;

if (process.argv[3] === 'execute') {
  // It exits without waiting for a long result to be written.
  process.stdout._handle?.setBlocking?.(true);

  // It also exits while a thread may be preparing the next isolate for expressions,
  // and on a busy machine Node then crashes. So end the engine first, as a server does.
  const exit = process.exit;
  process.exit = async (code) => {
    try {
      const { Expression } = Module.createRequire(path.join(n8n, 'package.json'))('n8n-workflow');
      await Expression.disposeExpressionEngine?.();
    } finally {
      exit(code);
    }
  };
}

process.argv.splice(1, 2, path.join(n8n, 'bin', 'n8n'));
Module.runMain();

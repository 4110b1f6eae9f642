// The socket guard. Node loads it into n8n, and into every Node process that
// n8n starts, before anything else. It guards against accidents: code that
// sets out to undo it can.
'use strict';

const { ChildProcess } = require('node:child_process');
const dgram = require('node:dgram');
const dns = require('node:dns');
const net = require('node:net');
const { promisify } = require('node:util');

// own: n8n's ports. allow: the caller's ports, which are on `host`.
// intercept: where all else goes, if anywhere.
const { own, allow, host: callerHost, intercept } = JSON.parse(process.env.EVIDENCE_GUARD);

// --- Names ---

// Some clients look a name up and connect to the address. So each name gets an
// address of its own from 198.18.0.0/15, which is reserved for tests, and
// connect turns that back into the name. No query leaves the process.
const addresses = new Map([['localhost', '127.0.0.1']]);
const names = new Map();

function addressOf(name) {
  if (net.isIP(name)) return name;
  if (!addresses.has(name)) {
    const n = addresses.size;
    const address = `198.${18 + ((n >> 16) & 1)}.${(n >> 8) & 255}.${n & 255}`;
    addresses.set(name, address);
    names.set(address, name);
  }
  return addresses.get(name);
}

function lookup(name, options) {
  const address = addressOf(name || 'localhost');
  const found = { address, family: net.isIP(address) };
  return options?.all ? [found] : found;
}

function resolve(method, name, options) {
  if (method === 'resolve4' || (method === 'resolve' && (options ?? 'A') === 'A')) {
    return [options?.ttl ? { address: addressOf(name), ttl: 60 } : addressOf(name)];
  }
  throw failure('ENODATA', `${method} ${name}`);
}

function failure(code, what) {
  return Object.assign(new Error(`${what} ${code} (refused by the socket guard)`), { code });
}

const systemLookup = dns.lookup;
dns.promises.lookup = async (name, options) => lookup(name, options);
dns.lookup = (name, options, callback = options) => {
  const found = lookup(name, options);
  process.nextTick(callback, null, ...(options?.all ? [found] : [found.address, found.family]));
};
dns.lookup[promisify.custom] = dns.promises.lookup;

for (const [api, usesCallbacks] of [
  [dns, true], [dns.Resolver.prototype, true],
  [dns.promises, false], [dns.promises.Resolver.prototype, false],
]) {
  for (const method of Object.getOwnPropertyNames(api)) {
    if (!/^(resolve|reverse|lookupService)/.test(method)) continue;
    const answer = async (...args) => resolve(method, ...args);
    api[method] = !usesCallbacks ? answer : (...args) => {
      const callback = args.pop();
      answer(...args).then((found) => callback(null, found), callback);
    };
  }
}

// --- TCP and Unix sockets ---

// A TLS socket has no public way to write beneath its encryption.
const { WriteWrap } = process.binding('stream_wrap');
const connect = net.Socket.prototype.connect;

net.Socket.prototype.connect = function (...args) {
  const [options, callback] = Array.isArray(args[0]) ? args[0] : net._normalizeArgs(args);
  const host = names.get(options.host) ?? (options.host || 'localhost');
  const port = Number(options.port);
  const local = ['localhost', '127.0.0.1', '::1'].includes(host);

  let target;
  if (options.path) {
    target = null;
  } else if (local && own.includes(port)) {
    target = { host: '127.0.0.1', port };
  } else if ((local || host === callerHost) && allow.includes(port)) {
    target = { host: callerHost, port };
  } else if (intercept && /^[!-~]+$/.test(host) && Number.isInteger(port)) {
    target = intercept;
    this.prependOnceListener('connect', () => {
      const tcp = this._handle._parent ?? this._handle;
      const request = Object.assign(new WriteWrap(), { handle: tcp, oncomplete() {} });
      tcp.writeLatin1String(request, `${host} ${port} ${this.encrypted ? 'tls' : 'tcp'}\n`);
    });
  }

  // A refusal is a look-up that fails, so that the socket fails in the usual way.
  const refuse = (_name, _options, done) =>
    process.nextTick(done, failure('ECONNREFUSED', `connect ${options.path ?? `${host}:${port}`}`));
  const route = target ? { ...target, lookup: systemLookup } : { host: 'refused.invalid', port: 1, lookup: refuse };
  connect.call(this, {
    ...options, path: undefined, family: 0, localAddress: undefined, localPort: undefined, ...route,
  }, callback);
  this._host = host; // TLS checks the certificate against it
  return this;
};

// --- UDP ---

dgram.Socket.prototype.send = dgram.Socket.prototype.connect = function (...args) {
  const callback = args.findLast((arg) => typeof arg === 'function') ?? ((error) => this.emit('error', error));
  process.nextTick(callback, failure('EACCES', 'send'));
};

require('node:module').syncBuiltinESMExports();

// --- Child processes ---

// Node saves what it compiled when it exits, but such a process is killed.
if (process.env.NODE_COMPILE_CACHE && !process.env.EVIDENCE_VALUES) {
  setTimeout(() => require('node:module').flushCompileCache?.(), 2000).unref();
}

// n8n gives the process that runs Code nodes an environment of its own making.
const inherited = ['NODE_OPTIONS', 'NODE_EXTRA_CA_CERTS', 'NODE_COMPILE_CACHE', 'EVIDENCE_GUARD']
  .filter((name) => process.env[name])
  .map((name) => `${name}=${process.env[name]}`);
const spawn = ChildProcess.prototype.spawn;

ChildProcess.prototype.spawn = function (options) {
  const nameOf = (pair) => pair.split('=', 1)[0];
  const others = (options.envPairs ?? []).filter((pair) => !inherited.map(nameOf).includes(nameOf(pair)));
  return spawn.call(this, { ...options, envPairs: [...others, ...inherited] });
};

// drive.mjs API_URL API_KEY IMAGE: uses Daytona's own SDK as its documentation does, and fails on any surprise.
import assert from 'node:assert/strict';
import { createHash, randomBytes } from 'node:crypto';
import { Readable } from 'node:stream';
import { setTimeout } from 'node:timers/promises';
import * as sdk from '@daytonaio/sdk';

const [apiUrl, apiKey, image] = process.argv.slice(2);
assert.equal(new URL(apiUrl).hostname, '127.0.0.1');
// Without polling it would wait for a socket.io stream of states, which the double lacks.
const options = { apiUrl, apiKey, target: 'us', otelEnabled: false, useDeprecatedPolling: true };
const daytona = new sdk.Daytona(options);

async function until(condition) {
  while (!(await condition())) await setTimeout(20);
}

async function run(sandbox, command) {
  return (await sandbox.process.executeCommand(command)).result;
}

async function commands({ process }) {
  const { exitCode, result } = await process.executeCommand('echo $A $B; pwd >&2; exit 3', '/tmp', { B: 'call' }, 10);
  assert.deepEqual([exitCode, result], [3, 'sandbox call\n/tmp\n']);
  await assert.rejects(process.executeCommand('sleep 60', undefined, undefined, 1), sdk.DaytonaTimeoutError);
}

async function sessions({ process }) {
  await process.createSession('s');
  await assert.rejects(process.createSession('s'), sdk.DaytonaConflictError);
  const done = await process.executeSessionCommand('s', { command: 'echo out; echo err >&2; false' });
  assert.deepEqual([done.exitCode, done.stdout, done.stderr], [1, 'out\n', 'err\n']);

  const command = 'echo ready; read line; echo "${#line}" >&2';
  const { cmdId } = await process.executeSessionCommand('s', { command, runAsync: true, suppressInputEcho: true });
  const heard = { stdout: '', stderr: '' };
  const following = process.getSessionCommandLogs('s', cmdId, (s) => (heard.stdout += s), (s) => (heard.stderr += s));
  await until(async () => (await process.getSessionCommandLogs('s', cmdId)).stdout === 'ready\n');
  await process.sendSessionCommandInput('s', cmdId, 'secret');
  await following;
  assert.deepEqual(heard, { stdout: 'ready\n', stderr: '6\n' });
  assert.equal((await process.getSessionCommand('s', cmdId)).exitCode, 0);
  assert.equal((await process.getSession('s')).commands.length, 2);
  await process.deleteSession('s');
  assert.deepEqual(await process.listSessions(), []);
}

async function files({ fs }) {
  const bytes = Buffer.concat([randomBytes(300_000), Buffer.from('\r\n--\r\n')]);
  await fs.createFolder('dir', '750');
  await fs.uploadFiles([{ source: bytes, destination: 'dir/a b' }, { source: Buffer.alloc(0), destination: 'dir/empty' }]);
  await fs.moveFiles('dir/a b', 'dir/moved');
  await fs.setFilePermissions('dir/moved', { mode: '600' });
  const { size, permissions } = await fs.getFileDetails('dir/moved');
  assert.deepEqual([size, permissions], [bytes.length, '0600']);
  assert.ok(bytes.equals(await fs.downloadFile('dir/moved')));
  assert.deepEqual((await fs.listFiles('dir')).map((file) => file.name).sort(), ['empty', 'moved']);
  await fs.deleteFile('dir', true);
  await assert.rejects(fs.downloadFile('dir/moved'), sdk.DaytonaNotFoundError);
}

// -Dmegabytes=N makes the file larger.
async function streams({ fs }) {
  const megabytes = Array(Number(process.env.MEGABYTES)).fill(randomBytes(1 << 20));
  await fs.uploadFileStream(Readable.from(megabytes), '/mnt/v/big');
  const [sent, received] = [createHash('sha1'), createHash('sha1')];
  for (const chunk of megabytes) sent.update(chunk);
  for await (const chunk of await fs.downloadFileStream('/mnt/v/big')) received.update(chunk);
  assert.equal(received.digest('hex'), sent.digest('hex'));
}

async function refusals(sandbox) {
  await assert.rejects(daytona.create({ name: sandbox.name }), sdk.DaytonaConflictError);
  await assert.rejects(daytona.create({ snapshot: 'absent' }), sdk.DaytonaBadRequestError);
  await assert.rejects(daytona.get('absent'), sdk.DaytonaNotFoundError);
  await assert.rejects(daytona.get('throttled'), sdk.DaytonaRateLimitError);
  await assert.rejects(sandbox.fork(), sdk.DaytonaUnprocessableEntityError);
  await assert.rejects(new sdk.Daytona({ ...options, apiKey: 'wrong' }).get('x'), sdk.DaytonaAuthenticationError);
}

async function imageSnapshots() {
  const made = await daytona.snapshot.create({ name: 'from-image', image, resources: { memory: 2 } });
  assert.deepEqual([made.state, made.mem], ['active', 2]);
  const page = await daytona.snapshot.list(2, 3);
  assert.deepEqual([page.total, page.totalPages, page.items.length], [4, 4, 1]);
  await daytona.snapshot.delete(made);
}

const volume = await daytona.volume.get('v', true);
await until(async () => (await daytona.volume.get('v')).state === 'ready');
const mount = (subpath) => ({ volumeId: volume.id, mountPath: `/mnt/${subpath}`, subpath });
const labels = { suite: 'sdk' };

const first = await daytona.create({
  name: 'first', snapshot: 'daytona-medium', labels, envVars: { A: 'sandbox' }, volumes: [mount('v')],
});
assert.deepEqual([first.cpu, first.memory, await first.getWorkDir()], [2, 4, '/home/daytona']);
await Promise.all([commands, sessions, files, streams, refusals, imageSnapshots].map((check) => check(first)));

await run(first, 'echo disk >kept; sleep 700 >/dev/null 2>&1 &');
await first.process.createSession('forgotten');
await first.stop();
await assert.rejects(run(first, 'true'), /Is the Sandbox started\?/);
await first.createSnapshot('warm');
const [second] = await Promise.all([
  daytona.create({ name: 'second', snapshot: 'warm', labels, volumes: [mount('other'), mount('v')] }),
  first.start(),
]);
assert.equal(await run(first, 'cat kept; pgrep sleep'), 'disk\n');
assert.deepEqual(await first.process.listSessions(), []);

await until(async () => {
  const names = [];
  for await (const sandbox of daytona.list({ labels: { suite: 'sdk' } })) names.push(sandbox.name);
  return names.join() === 'second,first';
});

await first.delete(60, true);
assert.equal(await run(second, 'cat kept; id -un; find /mnt -type f'), 'disk\ndaytona\n/mnt/v/big\n');
await assert.rejects(daytona.volume.delete(volume), sdk.DaytonaConflictError);
await second.delete(60, true);
await daytona.volume.delete(volume);
console.log('agreed');

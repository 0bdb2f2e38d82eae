// Web Crypto, against Node's: each side must accept the other's keys, signatures and ciphertexts.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { useBrowser } from './lib/browser.mjs';

const fixture = useBrowser({ routes: { '/': '<!doctype html>' } });
const bytes = (count, from = 0) => Uint8Array.from({ length: count }, (_, index) => from + index);
const MESSAGE = bytes(45);
const RSA = { modulusLength: 1024, publicExponent: new Uint8Array([1, 0, 1]) };

/** Calls a method of `crypto.subtle`. Keys travel as what `importKey` takes, so this runs on either side. */
async function callSubtle([method, ...parameters]) {
  const revive = async (value) => {
    if (value?.importing) return crypto.subtle.importKey(...value.importing);
    return value?.public ? { ...value, public: await revive(value.public) } : value;
  };
  const result = await crypto.subtle[method](...await Promise.all(parameters.map(revive)));
  const describe = async (key) => ({ importing: ['jwk', await crypto.subtle.exportKey('jwk', key), key.algorithm, true, key.usages] });
  if (result.privateKey) return { own: await describe(result.privateKey), other: await describe(result.publicKey) };
  if (result.usages) return describe(result).then((key) => ({ own: key, other: key }));
  return result instanceof ArrayBuffer ? new Uint8Array(result) : result;
}

async function sides(t) {
  const page = await fixture.newPage(t);
  await page.goto(fixture.site.origin);
  return [(...call) => page.evaluate(callSubtle, call), (...call) => callSubtle(call)];
}

/** Runs `check` with keys from each side, and sees that both sides export them alike. */
function testBothWays(algorithm, usages, check) {
  test(Object.values(algorithm).filter((value) => typeof value !== 'object').join(' '), async (t) => {
    const [browser, node] = await sides(t);
    for (const [first, second] of [[browser, node], [node, browser]]) {
      const keys = await first('generateKey', algorithm, true, usages);
      const isSecret = keys.own.importing[1].kty === 'oct';
      for (const [format, key] of isSecret ? [['raw', keys.own]] : [['pkcs8', keys.own], ['spki', keys.other]]) {
        const imported = { importing: key.importing.with(0, format).with(1, await first('exportKey', format, key)) };
        assert.deepEqual(await second('exportKey', 'jwk', imported), key.importing[1]);
      }
      await check(first, second, keys);
    }
  });
}

for (const algorithm of [
  { name: 'HMAC', hash: 'SHA-1' },
  { name: 'HMAC', hash: 'SHA-512' },
  { name: 'RSASSA-PKCS1-v1_5', hash: 'SHA-256', ...RSA },
  { name: 'RSA-PSS', hash: 'SHA-384', saltLength: 20, ...RSA },
  { name: 'ECDSA', hash: 'SHA-512', namedCurve: 'P-256' },
  { name: 'ECDSA', hash: 'SHA-1', namedCurve: 'P-384' },
  { name: 'Ed25519' },
]) {
  testBothWays(algorithm, ['sign', 'verify'], async (first, second, { own, other }) => {
    const signature = await first('sign', algorithm, own, MESSAGE);
    assert.equal(await second('verify', algorithm, other, signature, MESSAGE), true);
    assert.equal(await second('verify', algorithm, other, signature, bytes(44)), false);
  });
}

for (const algorithm of [
  { name: 'AES-CBC', length: 128, iv: bytes(16) },
  { name: 'AES-CTR', length: 128, counter: bytes(16).fill(255) },
  { name: 'AES-GCM', length: 256, iv: bytes(12) },
  { name: 'AES-GCM', length: 128, iv: bytes(16), additionalData: bytes(5), tagLength: 96 },
  { name: 'RSA-OAEP', hash: 'SHA-256', label: bytes(3, 200), ...RSA },
]) {
  testBothWays(algorithm, ['encrypt', 'decrypt'], async (first, second, { own, other }) => {
    const sealed = await first('encrypt', algorithm, other, MESSAGE);
    assert.deepEqual(await second('decrypt', algorithm, own, sealed), MESSAGE);
    if (algorithm.name.endsWith('GCM')) await assert.rejects(second('decrypt', algorithm, own, sealed.with(0, sealed[0] ^ 1)));
  });
}

for (const algorithm of [{ name: 'ECDH', namedCurve: 'P-256' }, { name: 'ECDH', namedCurve: 'P-384' }, { name: 'X25519' }]) {
  testBothWays(algorithm, ['deriveBits'], async (first, second, keys) => {
    const peer = await second('generateKey', algorithm, true, ['deriveBits']);
    const shared = await first('deriveBits', { ...algorithm, public: peer.other }, keys.own, 248);
    assert.deepEqual(await second('deriveBits', { ...algorithm, public: keys.other }, peer.own, 248), shared);
  });
}

testBothWays({ name: 'AES-KW', length: 256 }, ['wrapKey', 'unwrapKey'], async (first, second, { own }) => {
  const wrapped = await first('wrapKey', 'raw', own, own, 'AES-KW');
  assert.deepEqual((await second('unwrapKey', 'raw', wrapped, own, 'AES-KW', 'AES-KW', true, own.importing[4])).own, own);
});

test('digests and derived keys', async (t) => {
  const [browser, node] = await sides(t);
  const derive = (algorithm) => ['deriveKey', algorithm, { importing: ['raw', MESSAGE, algorithm.name, false, ['deriveKey']] }, { name: 'AES-GCM', length: 256 }, true, ['encrypt']];
  for (const hash of ['SHA-1', 'SHA-256', 'SHA-384', 'SHA-512']) {
    for (const call of [
      ['digest', hash, MESSAGE],
      derive({ name: 'PBKDF2', hash, salt: bytes(8), iterations: 50 }),
      derive({ name: 'HKDF', hash, salt: bytes(8), info: bytes(3) }),
    ]) assert.deepEqual(await browser(...call), await node(...call));
  }
});

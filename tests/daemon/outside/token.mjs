// token.mjs mint ALGORITHM KEY_FILE CLAIMS prints a token.
// token.mjs verify ALGORITHM KEY_FILE TOKEN prints its claims.
import { readFileSync } from 'node:fs';
import { importPKCS8, importSPKI, jwtVerify, SignJWT } from 'jose';

const [action, alg, keyFile, subject] = process.argv.slice(2);
const text = readFileSync(keyFile, 'utf8');
const importKey = action === 'mint' ? importPKCS8 : importSPKI;
const key = alg.startsWith('HS') ? Buffer.from(text.trim()) : await importKey(text, alg);

if (action === 'mint') {
  const token = new SignJWT(JSON.parse(subject)).setProtectedHeader({ alg, kid: 'any' });
  console.log(await token.setIssuedAt().setExpirationTime('5m').sign(key));
} else {
  const { payload } = await jwtVerify(subject, key, { algorithms: [alg] });
  console.log(JSON.stringify(payload));
}

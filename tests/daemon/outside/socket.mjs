// socket.mjs URL CA_FILE MESSAGE... sends each message, given in hex, a byte to a fragment and with a
// ping between the fragments. It stays until the server has pinged it twice, closes, and prints what
// it saw.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import WebSocket from 'ws';

const [url, caFile, ...messages] = process.argv.slice(2);
const socket = new WebSocket(url, { ca: readFileSync(caFile) });
const seen = { messages: [], pongs: [] };
socket.on('message', (data) => seen.messages.push(data.toString('hex')));
socket.on('pong', (data) => seen.pongs.push(data.toString()));
await once(socket, 'open');

for (const message of messages.map((hex) => Buffer.from(hex, 'hex'))) {
  message.forEach((byte, index) => {
    socket.send(Buffer.of(byte), { fin: index === message.length - 1 });
    socket.ping(String(index));
  });
}
await once(socket, 'ping');
await once(socket, 'ping');
socket.close(4321);
[seen.code] = await once(socket, 'close');
console.log(JSON.stringify(seen));

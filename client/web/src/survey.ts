import { encode } from './encode.js';
import { SinewError } from './error.js';
import { type Access, DEFAULT_TIMEOUT, DEFAULT_URL, Link, tokenOf } from './link.js';
import { type RoomSummary, Status } from './schema.js';

/** Joins no room, but lists each that the token could. */
export async function survey(access: Access = {}): Promise<RoomSummary[]> {
  const { url = DEFAULT_URL, timeout = DEFAULT_TIMEOUT } = access;
  const token = await tokenOf(access);
  const rooms: RoomSummary[] = [];
  return new Promise((resolve, reject) => {
    const finish = (failure?: SinewError) => {
      clearTimeout(timer);
      link.close();
      if (failure) reject(failure);
      else resolve(rooms);
    };
    const timer = setTimeout(() => {
      finish(new SinewError(Status.TIMEOUT, '', `${url} did not answer within ${timeout} s`));
    }, 1000 * timeout);
    const link = new Link(url, access, {
      opened() {
        link.send(encode({ body: { case: 'survey', value: { token } } }));
      },
      received({ body }) {
        if (body.case === 'roomSummary') rooms.push(body.value);
        if (body.case === 'goAway') finish(SinewError.of(body.value.reason));
        if (body.case === 'done') finish();
      },
      lost: finish,
    });
  });
}

// Where to connect next, and after what pause, among the nodes of a cluster.
import { SinewError } from './error.js';
import { Status } from './schema.js';

const MOST_REDIRECTS = 4;
const FIRST_PAUSE = 0.05;

export class Route {
  /** Where the present or the next attempt goes. */
  url: string;
  /** The last node that it was sent to, or welcomed by. */
  #other: string | undefined;
  #redirects = 0;
  #pause = 0;

  constructor(readonly home: string) {
    this.url = home;
  }

  /** address is that of the node itself, for when the first address is a balancer and is lost. */
  connected(address: string): void {
    if (address && !this.refusal(address)) this.#other = address;
    this.#redirects = this.#pause = 0;
  }

  /** Why that redirect must not be followed, if it must not. The next hello holds a secret. */
  refusal(redirect: string): SinewError | undefined {
    const allowed = this.url.startsWith('wss:') ? /^wss:\/\// : /^wss?:\/\//;
    if (!redirect || allowed.test(redirect)) return undefined;
    const reason = redirect.startsWith('ws:') ? 'would leave TLS' : 'is no WebSocket';
    return new SinewError(Status.DENIED, 'redirect', `${redirect} ${reason}`);
  }

  /** Gives the seconds to wait. Nodes that disagree would pass a client back and forth for ever. */
  follow(redirect: string, longestPause: number): number {
    if (redirect && this.#redirects++ < MOST_REDIRECTS) {
      this.url = this.#other = redirect;
      return 0;
    }
    return this.#turnTo(this.home, longestPause);
  }

  /** The first address knows best where the room is. But it may be what has failed. */
  fail(longestPause: number): number {
    const isHomeDown = this.url === this.home && this.#pause > 0;
    return this.#turnTo(isHomeDown ? (this.#other ?? this.home) : this.home, longestPause);
  }

  /** At scattered times, so that a server's clients do not all come back at once. */
  #turnTo(url: string, longestPause: number): number {
    const pause = this.#pause * (0.5 + Math.random() / 2);
    this.url = url;
    this.#redirects = 0;
    this.#pause = Math.min(Math.max(2 * this.#pause, FIRST_PAUSE), longestPause);
    return pause;
  }
}

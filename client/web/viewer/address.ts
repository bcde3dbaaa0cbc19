// What the page's address says: ?room=NAME&role=viewer#token=TOKEN

const TOKEN_KEY = 'sinew.token';

export function serverUrl(): string {
  return new URL('.', location.href).href.replace(/^http/, 'ws');
}

export function parameter(name: string): string | undefined {
  return new URLSearchParams(location.search).get(name) || undefined;
}

export function rememberRoom(room: string | undefined): void {
  const url = new URL(location.href);
  if (room) url.searchParams.set('room', room);
  else url.searchParams.delete('room');
  history.replaceState(null, '', url);
}

export function keepToken(token: string): void {
  sessionStorage.setItem(TOKEN_KEY, token);
}

/** A token leaves the address at once, so that it is in no link or screenshot. */
export function token(): string | undefined {
  const given = new URLSearchParams(location.hash.slice(1)).get('token');
  if (given) {
    keepToken(given);
    history.replaceState(null, '', location.pathname + location.search);
  }
  return sessionStorage.getItem(TOKEN_KEY) ?? undefined;
}

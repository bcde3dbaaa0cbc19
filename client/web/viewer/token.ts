/** What a token says that it allows. It only shapes the page's advice; the server is the judge. */
export interface Grant {
  room?: string;
  prefix?: string;
  role?: string;
}

export function grantOf(token = ''): Grant {
  try {
    const base64 = token.split('.')[1].replaceAll('-', '+').replaceAll('_', '/');
    const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
    const claims = JSON.parse(new TextDecoder().decode(bytes)) as Record<string, unknown>;
    const [room, prefix, role] = [claims.room, claims.room_prefix, claims.role].map((it) =>
      typeof it === 'string' ? it : undefined,
    );
    return { room, prefix, role };
  } catch {
    return {};
  }
}

export function covers({ room, prefix = '' }: Grant, name: string): boolean {
  return room === undefined ? name.startsWith(prefix) : name === room;
}

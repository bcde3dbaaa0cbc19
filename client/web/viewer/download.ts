/** Offers the user a JSON file. */
export function download(name: string, contents: object): void {
  const text = `${JSON.stringify(contents, null, 2)}\n`;
  const link = document.createElement('a');
  link.href = URL.createObjectURL(new Blob([text], { type: 'application/json' }));
  link.download = name;
  link.click();
  URL.revokeObjectURL(link.href);
}

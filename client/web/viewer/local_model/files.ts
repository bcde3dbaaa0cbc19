// The files of a drop, as bytes.
import type { Files } from '../../src/index.js';

function nameIn(path: string): string {
  return path.replace(/.*[/\\]/, '').toLowerCase();
}

/** A drop has no folders, so a path finds the file that has its last part for a name. */
export class DroppedFiles implements Files {
  constructor(readonly byName: ReadonlyMap<string, Uint8Array>) {}

  static async read(files: File[]): Promise<DroppedFiles> {
    const read = async (file: File) =>
      [file.name, new Uint8Array(await file.arrayBuffer())] as const;
    return new DroppedFiles(new Map(await Promise.all(files.map(read))));
  }

  get(path: string): Uint8Array | undefined {
    const isWanted = (name: string) =>
      [name, encodeURI(name), encodeURIComponent(name)].map(nameIn).includes(nameIn(path));
    return this.byName.get(path) ?? [...this.byName].find(([name]) => isWanted(name))?.[1];
  }

  and(later: DroppedFiles): DroppedFiles {
    return new DroppedFiles(new Map([...this.byName, ...later.byName]));
  }
}

async function filesWithin(entry: FileSystemEntry): Promise<File[]> {
  if (entry.name.startsWith('.')) return [];
  if (entry.isFile) {
    return [await new Promise<File>((...ends) => (entry as FileSystemFileEntry).file(...ends))];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const files: File[] = [];
  for (;;) {
    const some = await new Promise<FileSystemEntry[]>((...ends) => reader.readEntries(...ends));
    if (some.length === 0) return files;
    files.push(...(await Promise.all(some.map(filesWithin))).flat());
  }
}

/** With all that is in its folders. Call it during the drop's event. */
export async function filesOf({ items }: DataTransfer): Promise<File[]> {
  const lists = [...items].map(async (item) => {
    const entry = item.webkitGetAsEntry();
    return entry?.isDirectory ? filesWithin(entry) : (item.getAsFile() ?? []);
  });
  return (await Promise.all(lists)).flat();
}

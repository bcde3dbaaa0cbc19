// Edits the room's level, with undo. The room holds the level, so everyone sees each edit.
import { type Signal, signal } from '@preact/signals';
import { type Client, type PieceFile, Role } from '../../src/index.js';
import { reasonOf, tell } from '../messages.js';
import { KeptPieces } from './kept-pieces.js';
import { fileOf, isSame, piecesIn, placeOf, type Shape, type Shapes, shapeOf } from './pieces.js';

export type Tool = 'translate' | 'rotate' | 'scale';

function listed(names: string[]): string {
  if (names.length > 3) return `${names.length} pieces`;
  return new Intl.ListFormat('en-GB').format(names.map((name) => `“${name}”`));
}

export class LevelEditor {
  readonly selected = signal<string | undefined>(undefined);
  readonly tool = signal<Tool>('translate');
  /** Each is what to write so as to undo or redo one edit. */
  readonly undos = signal<Shapes[]>([]);
  readonly redos = signal<Shapes[]>([]);
  /** Wrapped anew at each change, since the client's map stays the same one. */
  readonly #present: Signal<{ level: Client['level'] }>;
  readonly #kept: KeptPieces;
  /** The undos and redos of the pieces that came with a character. */
  readonly #adoptions = new WeakSet<Shapes>();
  #queue = Promise.resolve();
  #waiting = 0;

  constructor(
    readonly client: Client,
    readonly room: string,
  ) {
    this.#kept = new KeptPieces(room);
    this.#present = signal({ level: client.level });
    client.on('putPiece', this.#notify);
    client.on('dropPiece', this.#notify);
    client.on('place', ({ name }) => {
      if (name === this.selected.value) this.#notify();
    });
  }

  /** Whether the room has yet to answer an edit. */
  get isBusy(): boolean {
    return this.#waiting > 0;
  }

  get isUnsaved(): boolean {
    return this.#kept.isUnsaved.value && this.#kept.shapes.value.size > 0;
  }

  get #level() {
    return this.#present.value.level;
  }

  readonly #notify = () => {
    this.#present.value = { level: this.client.level };
  };

  names(): string[] {
    return [...this.#level.keys()].sort();
  }

  shape(name = this.selected.value): Shape | undefined {
    const piece = this.#level.get(name ?? '');
    return piece && shapeOf(piece);
  }

  add(wanted: string, shape: Shape): void {
    this.#run(async () => {
      const stem = wanted.replace(/ \d+$/, '');
      let name = stem;
      for (let number = 2; this.#level.has(name); number++) name = `${stem} ${number}`;
      await this.#edit([name], () => this.#write(name, shape));
    });
  }

  /** Without a shape, it removes the piece. */
  set(name: string, shape: Shape | undefined): void {
    this.#run(() => this.#edit([name], () => this.#write(name, shape)));
  }

  /** All its moves are one edit, and only the latest is sent once the room has answered. */
  drag(name: string): { move(shape: Shape): void; end(wasInterrupted: boolean): void } {
    let before: Shapes | undefined;
    let latest: Shape | undefined;
    return {
      move: (shape) => {
        latest = shape;
        this.#run(async () => {
          before ??= this.#read([name]);
          if (latest === shape) await this.#write(name, shape);
        });
      },
      end: (wasInterrupted) =>
        this.#run(async () => {
          if (before && wasInterrupted) await this.#writeAll(before);
          else if (before) this.#record(before);
        }),
    };
  }

  /** Adds the pieces of a level's file, or of a character's, in place of any of the same names. */
  open(file: File): void {
    this.#load(file.name, async () => {
      const pieces = piecesIn(await file.text());
      const names = pieces.map(({ name }) => name);
      const replaced = names.filter((name) => this.#level.has(name));
      await this.#edit(names, () => this.#put(pieces));
      const instead = replaced.length > 0 ? `, in place of the room's ${listed(replaced)}` : '';
      tell(`${file.name} put ${listed(names)} in the level${instead}.`);
    });
  }

  /** Adds those pieces of a dropped character whose names the room does not have. */
  adopt(fileName: string, pieces: PieceFile[]): void {
    if (pieces.length === 0) return;
    this.#load(`The level of ${fileName}`, async () => {
      const fresh = pieces.filter(({ name }) => !this.#level.has(name));
      const added = fresh.map(({ name }) => name);
      const taken = pieces.map(({ name }) => name).filter((name) => this.#level.has(name));
      const said = taken.length > 0 ? [`The room keeps its own ${listed(taken)}.`] : [];
      if (added.length > 0) {
        const wasUnsaved = this.isUnsaved;
        const before = await this.#change(added, () => this.#put(fresh));
        this.#adoptions.add(before);
        this.#record(before);
        if (!wasUnsaved) this.markSaved();
        said.unshift(`${fileName} added ${listed(added)} for everyone. Undo is under Level.`);
      }
      tell(said.join(' '));
    });
  }

  undo(): void {
    this.#run(() => this.#step(this.undos, this.redos));
  }

  redo(): void {
    this.#run(() => this.#step(this.redos, this.undos));
  }

  /** The room's level, with those edits of this tab that the room has lost. */
  toFile(): PieceFile[] {
    const shapes = new Map([
      ...this.#read([...this.#level.keys()]),
      ...this.#kept.differing((name) => this.shape(name)),
    ]);
    return [...shapes].flatMap(([name, shape]) => (shape ? fileOf(name, shape) : []));
  }

  /** For a saved character: its file's pieces, and the level too if this tab has edited it. */
  toSave(own: PieceFile[] = []): PieceFile[] | undefined {
    const edited = this.#kept.shapes.value;
    const pieces = new Map((edited.size > 0 ? this.toFile() : []).map((it) => [it.name, it]));
    for (const piece of own) {
      // A mesh that the room lost and the tab could not store was not removed by the user.
      const isGone = edited.get(piece.name) && !pieces.has(piece.name);
      if (!edited.has(piece.name) || isGone) pieces.set(piece.name, piece);
    }
    return pieces.size > 0 ? [...pieces.values()] : undefined;
  }

  markSaved(): void {
    this.#kept.markSaved();
  }

  /** This tab's edits that the room lacks, as after a restart. */
  lost(): Shapes {
    return this.isBusy
      ? new Map<string, Shape>()
      : this.#kept.differing((name) => this.shape(name));
  }

  restore(): void {
    const lost = this.lost();
    this.#run(() => this.#edit([...lost.keys()], () => this.#writeAll(lost)));
  }

  forget(): void {
    this.#kept.forget([...this.lost().keys()]);
  }

  /** One at a time, so that each begins from what the last has left. */
  #run(task: () => Promise<void>): void {
    this.#waiting++;
    this.#queue = this.#queue
      .then(task)
      .catch(tell)
      .finally(() => {
        this.#waiting--;
        this.#notify();
      });
  }

  #load(what: string, task: () => Promise<void>): void {
    this.#run(async () => {
      try {
        // This also waits until the room has sent its level to a tab that has just joined.
        await this.client.readMembers();
        if (this.client.welcome?.role !== Role.AUTHORITY)
          throw new Error('only an authority may edit the level');
        await task();
      } catch (error) {
        throw new Error(`${what} did not load: ${reasonOf(error)}`);
      }
    });
  }

  async #put(pieces: PieceFile[]): Promise<void> {
    for (const piece of pieces) await this.client.putPieces([piece]);
  }

  #read(names: string[]): Shapes {
    return new Map(names.map((name) => [name, this.shape(name)]));
  }

  /** Gives the pieces as they were. If the room refuses a part, they are put back so. */
  async #change(names: string[], write: () => Promise<void>): Promise<Shapes> {
    const before = this.#read(names);
    try {
      await write();
    } catch (error) {
      await this.#writeAll(before);
      throw error;
    }
    return before;
  }

  async #edit(names: string[], write: () => Promise<void>): Promise<void> {
    this.#record(await this.#change(names, write));
  }

  #record(before: Shapes): void {
    this.undos.value = [...this.undos.value, before];
    this.redos.value = [];
    this.#keep(before);
  }

  async #step(from: Signal<Shapes[]>, to: Signal<Shapes[]>): Promise<void> {
    const shapes = from.value.at(-1);
    if (!shapes) return;
    const before = await this.#change([...shapes.keys()], () => this.#writeAll(shapes));
    from.value = from.value.slice(0, -1);
    to.value = [...to.value, before];
    this.#keep(before);
    if (!this.#adoptions.has(shapes)) return;
    this.#adoptions.add(before);
    // They leave the room, but stay in their character's file.
    if (from === this.undos) this.#kept.forget([...shapes.keys()]);
  }

  #keep(before: Shapes): void {
    const names = [...before.keys()];
    this.#kept.keep(this.#read(names));
    const isNew = names.some((name) => this.shape(name) && !before.get(name));
    if (isNew || !this.shape()) this.selected.value = names.at(-1);
  }

  async #writeAll(shapes: Shapes): Promise<void> {
    for (const [name, shape] of shapes) await this.#write(name, shape);
  }

  /** A piece that only moves is placed, since a put would build its mesh again. */
  async #write(name: string, shape: Shape | undefined): Promise<void> {
    const present = this.shape(name);
    if (isSame(present, shape)) return;
    if (!shape) {
      await this.client.dropPiece(name);
    } else if (present && isSame({ ...present, ...placeOf(shape) }, shape)) {
      await this.client.place([{ piece: name, ...placeOf(shape), teleport: true }]);
    } else {
      await this.client.putPieces([
        { ...fileOf(name, { ...shape, mesh: undefined }), mesh: shape.mesh },
      ]);
    }
  }
}

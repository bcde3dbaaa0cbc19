// Decides what dropped files are for: a new model, a clip for the present one, or its tuning.
import { signal } from '@preact/signals';
import { type CharacterFile, Session } from '../../src/index.js';
import { splitLevels } from '../level/pieces.js';
import { message, reasonOf, tell } from '../messages.js';
import { lendModel, loadModel, MissingFile, takeModelBack } from '../scene/models.js';
import type { RoomView } from '../scene/room-view.js';
import { DroppedFiles } from './files.js';
import { fitHitboxes, fitHitboxesToMesh } from './hitboxes.js';
import { LocalModel, type Parts } from './local-model.js';
import { dance, type Motion, motionsOf, standStill, sway } from './motions.js';
import { readAtLikelySize, readSource, rememberUnit, type Source, unitWithin } from './source.js';

const READABLE = /\.(glb|gltf|vrma?|fbx|bvh|json)$/i;
/** Files that a model refers to. */
const COMPANION = /\.(bin|png|jpe?g|webp|avif|ktx2|tga|bmp|dds)$/i;

/** The page's one local model. The files go to no server. */
export const localModel = signal<LocalModel | undefined>(undefined);

/** The last drop that had more than companions, which a later one may complete. */
let lastFiles: DroppedFiles | undefined;
/** One change at a time, in their order. */
let queue: Promise<unknown> = Promise.resolve();

function enqueue(work: () => Promise<unknown>): void {
  // What was said of the last drop does not hold for this one.
  queue = queue
    .then(() => (message.value = undefined))
    .then(work)
    .catch(tell);
}

function present(): LocalModel | undefined {
  return localModel.value?.hasLeft ? undefined : localModel.value;
}

/** Runs work on a file, and names the file if that fails. */
async function loading<Result>(name: string, work: () => Result | Promise<Result>) {
  try {
    return await work();
  } catch (error) {
    const reason = reasonOf(error).replace(`${name}: `, '');
    throw new Error(`${name} did not load: ${reason}`, { cause: error });
  }
}

/** A mesh that fails for another reason is drawn as a mannequin, and the panel says why. */
async function loadMesh(address: string) {
  try {
    return await loadModel(address);
  } catch (error) {
    if (error instanceof MissingFile) throw error;
    return undefined;
  }
}

/** An import, with what it needs in order to be shot. */
function makeShootable({ character }: Source, mesh: Awaited<ReturnType<typeof loadMesh>>) {
  const { rig, stack = [] } = character;
  const fitted = fitHitboxes(character);
  const bone = rig.humanoid?.Spine ?? rig.bones[0].name;
  return {
    ...character,
    stack: [{ name: 'flinch', hit_reaction: { bone, parents: 1 } }, ...stack],
    hitboxes: fitted.length > 0 || !mesh ? fitted : fitHitboxesToMesh(character, mesh),
  };
}

/** So that a character which no room would take does not cost the present one. */
function check(character: CharacterFile): void {
  const session = new Session();
  try {
    session.define('character', character);
  } finally {
    session.close();
  }
}

async function assemble(body: Source, tuning?: Source): Promise<Parts> {
  const bytes = body.kind === 'mesh' ? body.files.get(body.name) : undefined;
  const address = bytes && lendModel(bytes, body.files);
  try {
    const mesh = address ? await loading(body.name, () => loadMesh(address)) : undefined;
    const character = await loading((tuning ?? body).name, () => {
      const made = tuning?.character ?? makeShootable(body, mesh);
      check(made);
      return made;
    });
    if (mesh?.missing.length) tell(`${body.name} also wants ${mesh.missing.join(', ')}.`);
    return { body, tuning, character, address };
  } catch (error) {
    if (address) takeModelBack(address);
    throw error;
  }
}

/** Many files also hold their rest pose as an animation of a frame or two. */
function isMotion({ duration }: { duration: number }): boolean {
  return duration > 0.1;
}

function firstMotion({ body, character }: Parts, own: Motion[]): Motion {
  if (character.stack?.some((entry) => 'animate' in entry)) return standStill;
  const walk = own.find(({ label }) => /(^|[^a-z])walk/i.test(label));
  const moving = own.find((_, i) => isMotion(body.animations[i]));
  return walk ?? moving ?? (body.anatomy.isHumanoid ? dance : sway);
}

/** It takes the place of the last one, and keeps the clips that were dropped for that. */
async function show(roomView: RoomView, body: Source, tuning?: Source): Promise<LocalModel> {
  const parts = await assemble(body, tuning);
  const client = roomView.session.liveClient();
  const before = localModel.value;
  const place = before?.client === client ? before.place : undefined;
  before?.leave();
  const model = (localModel.value = new LocalModel(roomView, client, parts, place));

  const own = motionsOf(body);
  const suits = ({ source }: Motion) =>
    source !== undefined &&
    ![body.name, before?.parts.body.name].includes(source.name) &&
    ((source.anatomy.isHumanoid && body.anatomy.isHumanoid) ||
      unitWithin(parts.character.rig, source) !== undefined);
  const kept = before?.motions.value.filter(suits) ?? [];
  const motions = [standStill, body.anatomy.isHumanoid ? dance : sway, ...own, ...kept];
  const { label, source } = before?.motion.value ?? {};
  const same = motions.find((it) => it.label === label && it.source?.name === source?.name);
  const isSameBody = body.name === before?.parts.body.name;
  model.motions.value = motions;
  model.play((isSameBody ? same : undefined) ?? firstMotion(parts, own));
  return model;
}

function addClips(model: LocalModel, sources: Source[]): void {
  const added = sources.flatMap(motionsOf);
  const isReplaced = ({ source }: Motion) => sources.some(({ name }) => name === source?.name);
  model.motions.value = [...model.motions.value.filter((it) => !isReplaced(it)), ...added];
  if (added.length > 0) model.play(added[0]);
  const empty = sources.find(({ animations }) => animations.length === 0);
  if (empty) tell(`${empty.name} has no animation.`);
}

/** A library of motions gives each as an FBX file, often with the model's mesh again. */
function isClipFor(source: Source, { body, character }: Parts): boolean {
  const { kind, name, isFbx, animations } = source;
  if (kind === 'skeleton') return animations.length > 0;
  const isOneMotion = isFbx && animations.filter(isMotion).length === 1;
  return isOneMotion && name !== body.name && unitWithin(character.rig, source) !== undefined;
}

/** The model at the size of a character file's rig, if that is its own. */
function fittedTo(tuning: Source, body: Source | undefined): Source | undefined {
  const unit = body && body.kind !== 'character' && unitWithin(tuning.character.rig, body);
  return unit ? readSource(body.name, body.files, unit) : undefined;
}

async function readSources(files: DroppedFiles): Promise<Source[]> {
  // A download has licences and such in it too. Without a telling name, the content decides.
  const all = [...files.byName.keys()].filter((name) => !COMPANION.test(name));
  const names = all.some((name) => READABLE.test(name))
    ? all.filter((it) => READABLE.test(it))
    : all;
  return Promise.all(names.map((name) => loading(name, () => readAtLikelySize(name, files))));
}

async function drop(roomView: RoomView, dropped: DroppedFiles): Promise<void> {
  const names = [...dropped.byName.keys()];
  const isMore = names.every((name) => COMPANION.test(name));
  if (isMore && !lastFiles) throw new Error(`${names[0]} is no model. Drop it with its model.`);
  lastFiles = isMore && lastFiles ? lastFiles.and(dropped) : dropped;
  const sources = await readSources(lastFiles);
  const before = present();

  // The files that are surest to be a model come first.
  const rank = ({ kind, isFbx, animations }: Source) =>
    kind === 'mesh' ? Number(isFbx) + Number(isFbx && animations.length > 0) : 3;
  const imports = sources.filter(({ kind }) => kind !== 'character');
  const character = sources.find(({ kind }) => kind === 'character');
  const best = imports.sort((a, b) => rank(a) - rank(b)).at(0);
  const body = best && !(before && isClipFor(best, before.parts)) ? best : undefined;

  let model = before;
  if (character) {
    const fitted = fittedTo(character, body ?? before?.parts.body);
    if (body?.kind === 'mesh' && !fitted) {
      throw new Error(`${character.name} has another skeleton than ${body.name}.`);
    }
    model = await show(roomView, fitted ?? character, character);
  } else if (body) {
    // A character file that came first has been waiting for its mesh.
    const waiting = before?.parts.body.kind === 'character' ? before.parts.body : undefined;
    const fitted = waiting && fittedTo(waiting, body);
    model = await show(roomView, fitted ?? body, fitted && waiting);
  }
  const clips = imports.filter(({ name }) => name !== model?.parts.body.name);
  if (model && clips.length > 0) addClips(model, clips);
}

export function dropFiles(roomView: RoomView, files: File[] | Promise<File[]>): void {
  enqueue(async () => {
    const { levels, others } = await splitLevels(await files);
    if (roomView.session.isViewer) throw new Error('This tab only watches, so it takes no files.');
    if (others.length > 0) await drop(roomView, await DroppedFiles.read(others));
    for (const file of levels) roomView.session.openLevelFile(file);
  });
}

/** Takes only their animations, whatever else they hold. */
export function dropClips(model: LocalModel, files: File[]): void {
  enqueue(async () => addClips(model, await readSources(await DroppedFiles.read(files))));
}

/** Makes a file the model, in that unit. */
export function showAs({ roomView }: LocalModel, { name, files }: Source, unit: number): void {
  enqueue(async () => {
    const source = readSource(name, files, unit);
    await show(roomView, source);
    rememberUnit(source);
  });
}

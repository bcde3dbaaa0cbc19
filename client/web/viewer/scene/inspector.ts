// What is drawn over the selected character: gizmos and their handles, hitboxes and the ghost.
import { Vector3 } from 'three';
import { schema } from '../../src/index.js';
import type { Session } from '../session.js';
import type { Entry } from '../stack/entries.js';
import { type Anchor, type Drag, dragJiggle, dragSetting, type Subject } from './drags.js';
import { GizmoHistory } from './gizmo-history.js';
import { Ghost } from './ghost.js';
import type { Pointer } from './pointer.js';
import type { GizmoLines } from './gizmo-lines.js';

export const HANDLE_DISTANCE = 0.25;
const DRAGGED_ROLES = ['target', 'pole', 'handle', 'collider'];

const COLOURS: Partial<Record<string, string>> = {
  chain: '#ffe08a',
  link: '#c9a850',
  collider: '#5fd4ff',
  body: '#5fd4ff',
  contact: '#ff6b6b',
  limit: '#c79bff',
  target: '#7dffb0',
  pole: '#ff9fd0',
  handle: '#ffffff',
  hitbox: '#ffb020',
  present: '#7c89a8',
};

export function isJiggle({ type }: Entry): boolean {
  return type === 'wiggle_rotation' || type === 'wiggle_position';
}

export interface Tools {
  session: Session;
  gizmoLines: GizmoLines;
  pointer: Pointer;
  layer: HTMLElement;
}

export class Inspector {
  readonly #histories = new Map<string, GizmoHistory>();
  readonly #handles = new Map<string, HTMLElement>();
  /** The gizmo histories and handles of this frame. */
  readonly #used = new Set<GizmoHistory | HTMLElement>();
  readonly #anchors = new Map<string, Anchor>();
  #ghost: Ghost | undefined;

  constructor(
    readonly tools: Tools,
    readonly subject: Subject,
  ) {}

  show(time: number): void {
    const { editor } = this.subject;
    this.#used.clear();
    for (const entry of editor.entries.value) {
      if (editor.inspected.value.has(entry.name)) this.#showModifier(entry, time);
    }
    this.#showHitboxes(time);
    this.#showGhost(time);
    this.#dropUnused();
  }

  dispose(): void {
    this.#used.clear();
    this.#dropUnused();
    this.#ghost?.dispose();
  }

  #history(key: string, read: () => Promise<schema.Gizmo[]>): GizmoHistory {
    const history = this.#histories.get(key) ?? new GizmoHistory(this.subject.editor, read);
    this.#histories.set(key, history);
    this.#used.add(history);
    return history;
  }

  #draw(gizmo: schema.Gizmo, role = gizmo.role): void {
    this.tools.gizmoLines.draw(gizmo, COLOURS[role] ?? '#ffffff');
  }

  #showModifier(entry: Entry, time: number): void {
    const { client, character } = this.subject.editor;
    const read = () => client.readGizmos(character.id, entry.name);
    const gizmos = this.#history(`modifier ${entry.name}`, read).sample(time);
    for (const gizmo of gizmos) {
      const { role, path, start, end, shape } = gizmo;
      this.#draw(gizmo);
      if (!path || !DRAGGED_ROLES.includes(role)) continue;
      const point = new Vector3().fromArray(start);
      if (shape === schema.GizmoShape.CAPSULE) point.lerp(new Vector3().fromArray(end), 0.5);
      this.#place(`${entry.name} ${path}`, role, point, () =>
        dragSetting(this.subject, entry, path),
      );
    }
    const limit = gizmos.find(({ role }) => role === 'limit');
    if (limit && isJiggle(entry)) this.#showJiggle(entry, limit);
  }

  /** Its limit is about the animated pose, which is where the spring pulls to. */
  #showJiggle(entry: Entry, limit: schema.Gizmo): void {
    const { editor, characterView } = this.subject;
    const bone = characterView.boneNamed(entry.settings.bone);
    if (!bone) return;
    const distance = editor.handleDistances.value.get(entry.name) ?? HANDLE_DISTANCE;
    const arm = new Vector3(0, distance * characterView.skeleton.root.scale.y, 0).applyQuaternion(
      bone.turn,
    );
    const point = bone.place.clone().add(arm);
    const line = { shape: schema.GizmoShape.LINE, start: [...bone.place], end: [...point] };
    this.#draw({ ...limit, ...line }, 'handle');

    const [start, end] = [new Vector3().fromArray(limit.start), new Vector3().fromArray(limit.end)];
    const key = `${entry.name} handle`;
    this.#anchors.set(
      key,
      entry.type === 'wiggle_rotation' ? { pivot: start, handle: end } : { handle: start.add(arm) },
    );
    const anchor = () => this.#anchors.get(key) ?? { handle: point };
    this.#place(key, 'handle', point, () => dragJiggle(this.subject, entry, anchor));
  }

  /** With lag: those that a shot is rewound to, and faintly those of the server's present. */
  #showHitboxes(time: number): void {
    const { session } = this.tools;
    const { client, character } = this.subject.editor;
    const lag = session.lag.value;
    if (lag === 0 && !session.showsHitboxes.value) return;
    const history = this.#history('hitboxes', () => client.readHitboxes(character.id));
    history.recall(time, () => client.readHitboxes(character.id, time));
    for (const gizmo of lag > 0 ? history.sample(time + lag) : []) this.#draw(gizmo, 'present');
    for (const gizmo of history.sample(time)) this.#draw(gizmo);
  }

  #showGhost(time: number): void {
    const blueprint = this.subject.editor.blueprint.value;
    if (this.tools.session.showsGhost.value && blueprint) {
      (this.#ghost ??= new Ghost(this.subject, blueprint)).show(time);
    } else {
      this.#ghost?.dispose();
      this.#ghost = undefined;
    }
  }

  #place(key: string, role: string, point: Vector3, drag: () => Drag): void {
    const { session, pointer, layer } = this.tools;
    if (!session.mayEdit(this.subject.characterView.character)) return;
    const element = this.#handles.get(key) ?? layer.appendChild(document.createElement('div'));
    if (!this.#handles.has(key)) {
      Object.assign(element, { className: 'handle', title: key });
      element.style.color = COLOURS[role] ?? '';
    }
    element.onpointerdown = (event) => pointer.press(event, { point, drag });
    pointer.renderer.pin(element, point);
    this.#handles.set(key, element);
    this.#used.add(element);
  }

  #dropUnused(): void {
    for (const [key, history] of this.#histories) {
      if (!this.#used.has(history) && this.#histories.delete(key)) history.stop();
    }
    for (const [key, element] of this.#handles) {
      if (!this.#used.has(element) && this.#handles.delete(key)) element.remove();
    }
  }
}

// What is drawn over the selected character: gizmos and their handles, hitboxes and the ghost.
import { Vector3 } from 'three';
import { schema } from '../../src/index.js';
import type { Session } from '../session.js';
import type { Entry } from '../stack/entries.js';
import {
  type Anchor,
  boneNamed,
  type Drag,
  dragJiggle,
  dragSetting,
  type Subject,
} from './drags.js';
import { Feed } from './feed.js';
import { Ghost } from './ghost.js';
import type { Hand } from './hand.js';
import type { Pen } from './pen.js';

export const HANDLE_DISTANCE = 0.25;
/** Seconds ahead of the drawn pose at which hitboxes are asked for, beyond the round trip. */
const LEAD = 0.05;
const DRAGGED_ROLES = ['target', 'pole', 'handle', 'collider'];

const COLOURS: Partial<Record<string, string>> = {
  chain: '#ffe08a',
  link: '#c9a850',
  collider: '#5fd4ff',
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
  pen: Pen;
  hand: Hand;
  layer: HTMLElement;
}

export class Inspector {
  readonly #feeds = new Map<string, Feed>();
  readonly #handles = new Map<string, HTMLElement>();
  /** The handles of this frame. */
  readonly #placed = new Set<string>();
  readonly #anchors = new Map<string, Anchor>();
  #ghost: Ghost | undefined;

  constructor(
    readonly tools: Tools,
    readonly subject: Subject,
  ) {}

  show(time: number): void {
    const { editor } = this.subject;
    this.#placed.clear();
    for (const entry of editor.entries.value) {
      if (editor.inspected.value.has(entry.name)) this.#showModifier(entry, time);
      else this.#feeds.delete(`modifier ${entry.name}`);
    }
    this.#showHitboxes(time);
    this.#showGhost(time);
    this.#dropHandles();
  }

  dispose(): void {
    this.#placed.clear();
    this.#dropHandles();
    this.#ghost?.dispose();
  }

  get #newestTime(): number {
    return this.subject.figure.character.poses.newest?.time ?? 0;
  }

  #feed(key: string): Feed {
    const feed = this.#feeds.get(key) ?? new Feed();
    this.#feeds.set(key, feed);
    return feed;
  }

  #draw(gizmo: schema.Gizmo, role = gizmo.role): void {
    this.tools.pen.draw(gizmo, COLOURS[role] ?? '#ffffff');
  }

  #showModifier(entry: Entry, time: number): void {
    const { client, character } = this.subject.editor;
    const gizmos = this.#feed(`modifier ${entry.name}`).sample(time, async () => ({
      gizmos: await client.readGizmos(character.id, entry.name),
      time: this.#newestTime,
    }));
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
    const { editor, figure } = this.subject;
    const bone = boneNamed(figure, entry.settings.bone);
    if (!bone) return;
    const distance = editor.handleDistances.value.get(entry.name) ?? HANDLE_DISTANCE;
    const arm = new Vector3(0, distance * figure.puppet.root.scale.y, 0).applyQuaternion(bone.turn);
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
    const isLagging = session.lag.value > 0;
    const show = (role: string, at: number) => {
      const asked = Math.min(at + client.roundTrip + LEAD, this.#newestTime);
      const read = async () => ({
        time: asked,
        gizmos: await client.readHitboxes(character.id, asked),
      });
      for (const gizmo of this.#feed(role).sample(at, read)) this.#draw(gizmo, role);
    };
    if (isLagging) show('present', time + session.lag.value);
    else this.#feeds.delete('present');
    if (isLagging || session.showsHitboxes.value) show('hitbox', time);
    else this.#feeds.delete('hitbox');
  }

  #showGhost(time: number): void {
    const { editor, figure } = this.subject;
    const blueprint = editor.blueprint.value;
    if (this.tools.session.showsGhost.value && blueprint) {
      (this.#ghost ??= new Ghost(editor.client, figure, blueprint)).show(time);
    } else {
      this.#ghost?.dispose();
      this.#ghost = undefined;
    }
  }

  #place(key: string, role: string, point: Vector3, drag: () => Drag): void {
    const { session, hand, layer } = this.tools;
    if (!session.mayEdit(this.subject.figure.character)) return;
    const element = this.#handles.get(key) ?? layer.appendChild(document.createElement('div'));
    if (!this.#handles.has(key)) {
      Object.assign(element, { className: 'handle', title: key });
      element.style.color = COLOURS[role] ?? '';
    }
    element.onpointerdown = (event) => hand.press(event, { point, drag });
    hand.stage.pin(element, point);
    this.#handles.set(key, element);
    this.#placed.add(key);
  }

  #dropHandles(): void {
    for (const [key, element] of this.#handles) {
      if (this.#placed.has(key)) continue;
      element.remove();
      this.#handles.delete(key);
    }
  }
}

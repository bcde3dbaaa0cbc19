// Draws the room, frame by frame, and turns presses on it into shots and drags.
import { effect, signal } from '@preact/signals';
import { Box3, type Ray, Vector3 } from 'three';
import { type Character, type Client, type Query, Role, Status } from '../../src/index.js';
import { tell } from '../messages.js';
import type { Session } from '../session.js';
import { dragCharacter } from './drags.js';
import { CharacterView } from './character-view.js';
import { Pointer } from './pointer.js';
import { Inspector } from './inspector.js';
import { HitLabels } from './hit-labels.js';
import { GizmoLines } from './gizmo-lines.js';
import { LevelView } from './level-view.js';
import { Renderer } from './renderer.js';

const SHOT_DEGREES = 32;
const SHOT_METRES = 1000;
const FOLLOW_SECONDS = 0.6;
/** After a room's first character, the view waits this long for the rest before it holds still. */
const FRAMING_MILLISECONDS = 400;

/** A humanoid's front; and for anything else, which may be long, its flank too. */
function bestSideOf({ anatomy, skeleton }: CharacterView): Vector3 {
  const side = new Vector3(anatomy.isHumanoid ? 0 : 1, 0, 1);
  return side.applyQuaternion(anatomy.facing).applyQuaternion(skeleton.root.quaternion);
}

export class RoomView {
  readonly characterViews = signal<ReadonlyMap<Character, CharacterView>>(new Map());
  readonly #renderer: Renderer;
  readonly #gizmoLines: GizmoLines;
  readonly #pointer: Pointer;
  readonly #hitLabels: HitLabels;
  readonly #level = new LevelView();
  /** Of the root. The view follows that up and down, so that it does not bob with the pose. */
  #followedHeight = 0;
  #inspector: Inspector | undefined;
  #framingUntil: number | undefined;
  /** How many models the view was fitted to; none once the user has taken it over. */
  #framedModels: number | undefined;
  #drawnAt = 0;

  constructor(
    readonly session: Session,
    canvas: HTMLCanvasElement,
    readonly layer: HTMLElement,
  ) {
    // Ahead of the camera's own listener, so that a press on a character does not turn the view.
    canvas.addEventListener('pointerdown', (event) => this.#press(event));
    this.#renderer = new Renderer(canvas);
    this.#gizmoLines = new GizmoLines(this.#renderer.camera);
    this.#pointer = new Pointer(this.#renderer);
    this.#hitLabels = new HitLabels(this.#renderer, layer);
    this.#renderer.scene.add(this.#gizmoLines.object, this.#level.object);
    this.#renderer.controls.addEventListener('start', () => (this.#framedModels = undefined));
    effect(() => this.#matchCharacters(session.characters.value));
    effect(() => {
      this.reframe();
      return session.client.value?.on('event', ({ kind }, id) => {
        const characterView = [...this.characterViews.value.values()].find(
          (it) => it.character.id === id,
        );
        if (characterView && kind.case === 'hit') this.#hitLabels.hit(characterView, kind.value);
      });
    });
    effect(() => session.client.value && this.#followLevel(session.client.value));
    requestAnimationFrame(this.#draw);
  }

  /** The box around all that is drawn. */
  bounds(): Box3 {
    return this.#shown().reduce(
      (box, characterView) => box.union(characterView.bounds()),
      new Box3(),
    );
  }

  /** Brings everyone into view, once there is someone. */
  reframe(): void {
    this.#framingUntil = undefined;
    this.#framedModels = 0;
  }

  #shown(): CharacterView[] {
    return [...this.characterViews.value.values()].filter(({ time }) => time !== undefined);
  }

  #selected(): CharacterView | undefined {
    const character = this.session.selected.value;
    return character && this.characterViews.value.get(character);
  }

  #matchCharacters(characters: Character[]): void {
    const before = this.characterViews.peek();
    const characterViews = new Map(
      characters.map((it) => [it, before.get(it) ?? new CharacterView(it)]),
    );
    for (const [character, characterView] of before) {
      if (!characterViews.has(character)) characterView.dispose();
    }
    for (const { object } of characterViews.values()) this.#renderer.scene.add(object);
    this.characterViews.value = characterViews;
  }

  /** Gives a function that stops it. */
  #followLevel(client: Client): () => void {
    const match = () => this.#level.match(client.level);
    match();
    const stops = [
      client.on('putPiece', match),
      client.on('dropPiece', match),
      client.on('place', (piece) => this.#level.noteMove(piece)),
      client.on('verdict', ({ contacts, isQuery, member }) => {
        const last = contacts.at(-1);
        if (last?.piece && !isQuery && member !== client.welcome?.member)
          this.#hitLabels.add(last.piece, new Vector3().fromArray(last.point));
      }),
    ];
    return () => stops.forEach((stop) => stop());
  }

  readonly #draw = (now: number) => {
    requestAnimationFrame(this.#draw);
    const elapsed = Math.min((now - this.#drawnAt) / 1000, 0.25);
    const time = (this.session.client.value?.playhead.advance() ?? 0) - this.session.lag.value;
    this.#drawnAt = now;
    for (const characterView of this.characterViews.value.values())
      characterView.show(time, this.session.lag.value, elapsed);
    this.#moveCamera(now, elapsed);
    // Without a character the playhead stands still.
    this.#level.show(this.#shown().length > 0 ? time : undefined, this.#renderer.controls.target);
    this.#renderer.hasFloor = !(this.#level.bounds.min.y < -0.01);
    this.#inspect();
    this.#pointer.update();
    this.#hitLabels.show();
    this.#gizmoLines.flush();
    this.#renderer.draw();
  };

  #moveCamera(now: number, elapsed: number): void {
    const characterView = this.#selected();
    if (characterView?.time !== undefined) {
      const isAlone = this.characterViews.value.size === 1;
      if (this.#framingUntil === undefined) this.session.follows.value = isAlone;
      this.#framingUntil ??= now + FRAMING_MILLISECONDS;
      const models = this.#shown().filter(({ hasModel }) => hasModel).length;
      if (now < this.#framingUntil || models > (this.#framedModels ?? Infinity)) {
        this.#framedModels = models;
        this.#followedHeight = characterView.skeleton.root.position.y;
        this.#renderer.frame(
          this.bounds(),
          isAlone ? bestSideOf(characterView) : new Vector3(0, 0, 1),
        );
      } else if (this.session.follows.value && !this.#pointer.isDragging) {
        const centre = characterView.bounds().getCenter(new Vector3());
        const share = 1 - Math.exp(-elapsed / FOLLOW_SECONDS);
        const rise = characterView.skeleton.root.position.y - this.#followedHeight;
        this.#renderer.drift(centre, rise, share);
        this.#followedHeight += rise * share;
      }
    }
    this.#renderer.aim();
  }

  #inspect(): void {
    const { session, layer } = this;
    const [editor, characterView] = [session.editor.value, this.#selected()];
    if (this.#inspector?.subject.editor !== editor) {
      const tools = { session, layer, gizmoLines: this.#gizmoLines, pointer: this.#pointer };
      this.#inspector?.dispose();
      this.#inspector = editor && characterView && new Inspector(tools, { editor, characterView });
    }
    if (characterView?.time !== undefined) this.#inspector?.show(characterView.time);
  }

  #press(event: PointerEvent): void {
    if (event.button !== 0 || !event.isPrimary) return;
    const { session } = this;
    const ray = this.#renderer.rayAt(event);
    const picked = this.#shown()
      .flatMap((characterView) =>
        [characterView.pick(ray) ?? []].flat().map((point) => ({ characterView, point })),
      )
      .sort((a, b) => a.point.distanceTo(ray.origin) - b.point.distanceTo(ray.origin))
      .at(0);
    const time = (picked?.characterView ?? this.#selected())?.time;
    const shown = this.#shown();
    const drawnAt = {
      time,
      timed: shown.map(({ character }) => character.id),
      times: shown.map((it) => it.time ?? 0),
    };
    const click = () => {
      this.#shoot(ray, drawnAt, picked).catch(tell);
    };
    if (picked) session.selectedId.value = picked.characterView.character.id;
    const editor = session.editor.value;
    if (picked && editor && session.mayEdit(editor.character)) {
      const { characterView, point } = picked;
      event.stopImmediatePropagation();
      this.#pointer.press(event, {
        point,
        click,
        drag: () => dragCharacter({ editor, characterView }, point),
      });
    } else {
      this.#pointer.press(event, { point: ray.origin, click });
    }
  }

  /** At the times that were on the screen, so that what was aimed at is what is hit. */
  async #shoot(
    ray: Ray,
    drawnAt: Pick<Query, 'time' | 'timed' | 'times'>,
    picked?: { characterView: CharacterView; point: Vector3 },
  ): Promise<void> {
    const client = this.session.client.value;
    if (client?.state !== 'joined' || this.session.isViewer || drawnAt.time === undefined) return;
    const strength = client.welcome?.role === Role.AUTHORITY ? SHOT_DEGREES : 0;
    const shot = {
      origin: [...ray.origin],
      direction: [...ray.direction],
      range: SHOT_METRES,
      meetsUntrusted: true,
      ...drawnAt,
      strength,
    };
    const { status, message, contacts } = await client.shoot(shot);
    const contact = contacts.at(0);
    if (status !== Status.OK) tell(message);
    else if (contact && (contact.piece || !strength))
      this.#hitLabels.add(contact.piece || contact.bone, new Vector3().fromArray(contact.point));
    else if (picked && !contact) {
      const hasHitboxes = picked.characterView.character.profile.hitboxes.length > 0;
      this.#hitLabels.add(hasHitboxes ? 'miss' : 'no hitboxes', picked.point);
    }
  }
}

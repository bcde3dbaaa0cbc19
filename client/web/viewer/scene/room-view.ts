// Draws the room, frame by frame, and turns presses on it into shots and drags.
import { effect, signal } from '@preact/signals';
import { Box3, Matrix4, type Ray, Vector3 } from 'three';
import type { Character, Client } from '../../src/index.js';
import { PieceGizmo } from '../level/piece-gizmo.js';
import { tell } from '../messages.js';
import type { Session } from '../session.js';
import { BoneDots, giveBone } from './bone-picker.js';
import { dragCharacter } from './carry.js';
import { CharacterView, type Spot } from './character-view.js';
import { CrowdView } from './crowd-view.js';
import { Framing } from './framing.js';
import { GizmoLines } from './gizmo-lines.js';
import { HitLabels } from './hit-labels.js';
import { Inspector } from './inspector.js';
import { LevelView } from './level-view.js';
import { Pointer } from './pointer.js';
import { Renderer } from './renderer.js';
import { earliestShotTime, shoot } from './shots.js';

export class RoomView {
  readonly characterViews = signal<ReadonlyMap<Character, CharacterView>>(new Map());
  readonly #renderer: Renderer;
  readonly #framing: Framing;
  readonly #crowd: CrowdView;
  readonly #gizmoLines: GizmoLines;
  readonly #pointer: Pointer;
  readonly #hitLabels: HitLabels;
  readonly #boneDots: BoneDots;
  readonly #pieceGizmo: PieceGizmo;
  readonly #level = new LevelView();
  #inspector: Inspector | undefined;
  #drawnAt = 0;

  constructor(
    readonly session: Session,
    canvas: HTMLCanvasElement,
    readonly layer: HTMLElement,
  ) {
    const renderer = (this.#renderer = new Renderer(canvas));
    this.#framing = new Framing(renderer, session.follows);
    this.#crowd = new CrowdView(renderer.camera);
    this.#gizmoLines = new GizmoLines(renderer.camera);
    this.#pointer = new Pointer(renderer);
    this.#hitLabels = new HitLabels(renderer, layer);
    this.#boneDots = new BoneDots(this.#pointer, layer);
    this.#pieceGizmo = new PieceGizmo(this.#pointer, this.#level);
    renderer.scene.add(this.#crowd.object, this.#gizmoLines.object, this.#level.object);
    canvas.addEventListener('pointerdown', (event) => this.#press(event));
    effect(() => this.#matchCharacters(session.characters.value));
    effect(() => session.client.value && this.#listen(session.client.value));
    effect(() => session.selected.value && (() => giveBone.peek()?.()));
    effect(() => {
      const [selected, blueprint] = [this.#selected(), session.editor.value?.blueprint.value];
      if (selected && blueprint) selected.hitboxes = blueprint.profile.hitboxes;
    });
    requestAnimationFrame(this.#draw);
  }

  /** The ground under what the camera looks at. */
  get ground(): Vector3 {
    const root = new Vector3().setFromMatrixPosition(
      this.#selected()?.joints.root ?? new Matrix4(),
    );
    return this.#renderer.controls.target.clone().setY(root.y);
  }

  /** The box around all that is drawn. */
  bounds(): Box3 {
    return this.#shown().reduce((box, it) => box.union(it.bounds()), new Box3());
  }

  /** Brings everyone into view, once there is someone. */
  reframe(): void {
    this.#framing.restart();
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
    const after = new Map(characters.map((it) => [it, before.get(it) ?? new CharacterView(it)]));
    for (const [character, characterView] of before) {
      if (!after.has(character)) this.#crowd.forget(characterView);
    }
    if (after.size === 0) this.reframe();
    this.characterViews.value = after;
  }

  /** Gives a function that stops it. */
  #listen(client: Client): () => void {
    const matchLevel = () => this.#level.match(client.level);
    matchLevel();
    const stops = [
      client.on('state', this.#pointer.interrupt),
      client.on('putPiece', matchLevel),
      client.on('dropPiece', matchLevel),
      client.on('place', (piece) => this.#level.noteMove(piece)),
      client.on('event', ({ kind }, id, tick) => {
        const character = client.characters.get(id);
        const characterView = character && this.characterViews.value.get(character);
        const time = tick / (client.welcome?.tickRate ?? 1);
        if (characterView && kind.case === 'hit')
          this.#hitLabels.hit({ characterView, event: kind.value, time });
      }),
      client.on('verdict', ({ contacts, isQuery, member }) => {
        const last = contacts.at(-1);
        if (last?.piece && !isQuery && member !== client.welcome?.member)
          this.#hitLabels.note(last.piece, new Vector3().fromArray(last.point));
      }),
    ];
    return () => stops.forEach((stop) => stop());
  }

  /** Brings every character to the time that is now to be drawn, and gives the level's. */
  #advance(): number {
    const [client, lag] = [this.session.client.value, this.session.lag.value];
    if (!client) return 0;
    const [drawn, earliest] = [client.playhead.advance(), earliestShotTime(client)];
    const time = Math.min(Math.max(drawn - lag, earliest), drawn);
    for (const it of this.characterViews.value.values()) it.advance(time, lag, earliest);
    return time;
  }

  readonly #draw = (now: number) => {
    requestAnimationFrame(this.#draw);
    const elapsed = Math.min((now - this.#drawnAt) / 1000, 0.25);
    this.#drawnAt = now;
    const time = this.#advance();
    const [shown, selected] = [this.#shown(), this.#selected()];
    const levelEditor = this.session.openLevel.value;
    const holdsStill = this.#pointer.isDragging || levelEditor !== undefined;
    this.#renderer.resize();
    this.#framing.update(shown, holdsStill ? undefined : selected, elapsed);
    this.#renderer.aim();
    this.#crowd.show(shown, selected, elapsed);
    // Without a character the playhead stands still.
    this.#level.show(
      shown.length > 0 && !levelEditor ? time : undefined,
      this.#renderer.controls.target,
    );
    this.#renderer.hasFloor = !this.#level.hasGround;
    this.#inspect(selected);
    this.#pointer.update();
    this.#pieceGizmo.show(levelEditor);
    this.#boneDots.show(selected);
    this.#hitLabels.show();
    this.#gizmoLines.flush();
    this.#renderer.draw();
  };

  #inspect(characterView: CharacterView | undefined): void {
    const { session, layer } = this;
    const editor = session.editor.value;
    if (this.#inspector?.subject.editor !== editor) {
      const tools = { session, layer, gizmoLines: this.#gizmoLines, pointer: this.#pointer };
      this.#inspector?.dispose();
      this.#inspector = editor && characterView && new Inspector(tools, { editor, characterView });
    }
    if (characterView?.time !== undefined) this.#inspector?.show(characterView.time);
  }

  #press(event: PointerEvent): void {
    if (event.button !== 0 || !event.isPrimary || giveBone.value) return;
    const { session } = this;
    if (session.openLevel.value) {
      this.#pieceGizmo.press(event, session.openLevel.value);
      return;
    }
    const ray = this.#renderer.rayAt(event);
    const spot = this.#shown()
      .flatMap((it) => it.pick(ray) ?? [])
      .sort((a, b) => a.point.distanceTo(ray.origin) - b.point.distanceTo(ray.origin))
      .at(0);
    // Not on the press itself, which may yet become a pinch.
    const select = () => {
      if (spot) session.selectedId.value = spot.characterView.character.id;
    };
    const click = () => {
      select();
      this.#shoot(ray, spot);
    };
    const carry = ({ characterView, point }: Spot) => {
      select();
      const editor = session.editor.value;
      // The character may have left since the press.
      if (editor?.character !== characterView.character) return undefined;
      return dragCharacter({ editor, characterView }, point);
    };
    const drag =
      spot && session.mayEdit(spot.characterView.character) ? () => carry(spot) : undefined;
    this.#pointer.press(event, { point: spot?.point ?? ray.origin, click, drag });
  }

  #shoot(ray: Ray, spot: Spot | undefined): void {
    const client = this.session.client.value;
    if (client?.state !== 'joined' || this.session.isViewer) return;
    // The last frame may be long past, on a slow machine.
    const [time, shown] = [this.#advance(), this.#shown()];
    if (shown.length > 0) shoot(client, { ray, spot, shown, time }, this.#hitLabels).catch(tell);
  }
}

// Draws the room, frame by frame, and turns presses on it into shots and drags.
import { effect, signal } from '@preact/signals';
import { Box3, type Ray, Vector3 } from 'three';
import { type Character, Role, Status } from '../../src/index.js';
import { tell } from '../messages.js';
import type { Session } from '../session.js';
import { dragCharacter } from './drags.js';
import { Figure } from './figure.js';
import { Hand } from './hand.js';
import { Inspector } from './inspector.js';
import { Marks } from './marks.js';
import { Pen } from './pen.js';
import { Stage } from './stage.js';

const SHOT_DEGREES = 32;
const FOLLOW_SECONDS = 0.6;
/** After a room's first character, the view waits this long for the rest before it holds still. */
const FRAMING_MILLISECONDS = 400;

/** A humanoid's front; and for anything else, which may be long, its flank too. */
function bestSideOf({ anatomy, puppet }: Figure): Vector3 {
  const side = new Vector3(anatomy.isHumanoid ? 0 : 1, 0, 1);
  return side.applyQuaternion(anatomy.facing).applyQuaternion(puppet.root.quaternion);
}

export class Theatre {
  readonly figures = signal<ReadonlyMap<Character, Figure>>(new Map());
  readonly #stage: Stage;
  readonly #pen: Pen;
  readonly #hand: Hand;
  readonly #marks: Marks;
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
    this.#stage = new Stage(canvas);
    this.#pen = new Pen(this.#stage.camera);
    this.#hand = new Hand(this.#stage);
    this.#marks = new Marks(this.#stage, layer);
    this.#stage.scene.add(this.#pen.object);
    this.#stage.controls.addEventListener('start', () => (this.#framedModels = undefined));
    effect(() => this.#cast(session.characters.value));
    effect(() => {
      this.reframe();
      return session.client.value?.on('event', ({ kind }, id) => {
        const figure = [...this.figures.value.values()].find((it) => it.character.id === id);
        if (figure && kind.case === 'hit') this.#marks.hit(figure, kind.value);
      });
    });
    requestAnimationFrame(this.#draw);
  }

  /** The box around all that is drawn. */
  bounds(): Box3 {
    return this.#shown().reduce((box, figure) => box.union(figure.bounds()), new Box3());
  }

  /** Brings everyone into view, once there is someone. */
  reframe(): void {
    this.#framingUntil = undefined;
    this.#framedModels = 0;
  }

  #shown(): Figure[] {
    return [...this.figures.value.values()].filter(({ time }) => time !== undefined);
  }

  #selected(): Figure | undefined {
    const character = this.session.selected.value;
    return character && this.figures.value.get(character);
  }

  #cast(characters: Character[]): void {
    const before = this.figures.peek();
    const figures = new Map(characters.map((it) => [it, before.get(it) ?? new Figure(it)]));
    for (const [character, figure] of before) {
      if (!figures.has(character)) figure.dispose();
    }
    for (const { object } of figures.values()) this.#stage.scene.add(object);
    this.figures.value = figures;
  }

  readonly #draw = (now: number) => {
    requestAnimationFrame(this.#draw);
    const elapsed = Math.min((now - this.#drawnAt) / 1000, 0.25);
    const time = (this.session.client.value?.playhead.advance() ?? 0) - this.session.lag.value;
    this.#drawnAt = now;
    for (const figure of this.figures.value.values()) figure.show(time, elapsed);
    this.#moveCamera(now, elapsed);
    this.#inspect();
    this.#hand.update();
    this.#marks.show();
    this.#pen.flush();
    this.#stage.draw();
  };

  #moveCamera(now: number, elapsed: number): void {
    const figure = this.#selected();
    if (figure?.time !== undefined) {
      const isAlone = this.figures.value.size === 1;
      if (this.#framingUntil === undefined) this.session.follows.value = isAlone;
      this.#framingUntil ??= now + FRAMING_MILLISECONDS;
      const models = this.#shown().filter(({ hasModel }) => hasModel).length;
      if (now < this.#framingUntil || models > (this.#framedModels ?? Infinity)) {
        this.#framedModels = models;
        this.#stage.frame(this.bounds(), isAlone ? bestSideOf(figure) : new Vector3(0, 0, 1));
      } else if (this.session.follows.value && !this.#hand.isDragging) {
        const centre = figure.bounds().getCenter(new Vector3());
        this.#stage.drift(centre, 1 - Math.exp(-elapsed / FOLLOW_SECONDS));
      }
    }
    this.#stage.aim();
  }

  #inspect(): void {
    const { session, layer } = this;
    const [editor, figure] = [session.editor.value, this.#selected()];
    if (this.#inspector?.subject.editor !== editor) {
      const tools = { session, layer, pen: this.#pen, hand: this.#hand };
      this.#inspector?.dispose();
      this.#inspector = editor && figure && new Inspector(tools, { editor, figure });
    }
    if (figure?.time !== undefined) this.#inspector?.show(figure.time);
  }

  #press(event: PointerEvent): void {
    if (event.button !== 0 || !event.isPrimary) return;
    const { session } = this;
    const ray = this.#stage.rayAt(event);
    const picked = this.#shown()
      .flatMap((figure) => [figure.pick(ray) ?? []].flat().map((point) => ({ figure, point })))
      .sort((a, b) => a.point.distanceTo(ray.origin) - b.point.distanceTo(ray.origin))
      .at(0);
    const time = (picked?.figure ?? this.#selected())?.time;
    const click = () => {
      this.#shoot(ray, time, picked).catch(tell);
    };
    if (picked) session.selectedId.value = picked.figure.character.id;
    const editor = session.editor.value;
    if (picked && editor && session.mayEdit(editor.character)) {
      const { figure, point } = picked;
      event.stopImmediatePropagation();
      this.#hand.press(event, {
        point,
        click,
        drag: () => dragCharacter({ editor, figure }, point),
      });
    } else {
      this.#hand.press(event, { point: ray.origin, click });
    }
  }

  /** At the time that was on the screen, so that what was aimed at is what is hit. */
  async #shoot(
    ray: Ray,
    time?: number,
    picked?: { figure: Figure; point: Vector3 },
  ): Promise<void> {
    const client = this.session.client.value;
    if (client?.state !== 'joined' || this.session.isViewer || time === undefined) return;
    const strength = client.welcome?.role === Role.AUTHORITY ? SHOT_DEGREES : 0;
    const shot = { origin: [...ray.origin], direction: [...ray.direction], time, strength };
    const { status, message, contacts } = await client.shoot(shot);
    const contact = contacts.at(0);
    if (status !== Status.OK) tell(message);
    else if (contact && !strength)
      this.#marks.add(contact.bone, new Vector3().fromArray(contact.point));
    else if (picked && !contact) {
      const hasHitboxes = picked.figure.character.profile.hitboxes.length > 0;
      this.#marks.add(hasHitboxes ? 'miss' : 'no hitboxes', picked.point);
    }
  }
}

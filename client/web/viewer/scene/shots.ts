// Fires the shot of a click, and says what came of it.
import { type Ray, Vector3 } from 'three';
import { type Client, Role, Status } from '../../src/index.js';
import type { CharacterView, Spot } from './character-view.js';
import type { HitLabels } from './hit-labels.js';

const SHOT_DEGREES = 32;
const SHOT_METRES = 1000;
const MOST_TIMED = 1024;
/** Seconds that are left for a slow frame or a slow request. */
const MARGIN = 0.12;

/** The earliest time that can be drawn, if a shot at it is still to find it in the room's history. */
export function earliestShotTime(client: Client): number {
  let now = client.roomTime();
  for (const { poses } of client.characters.values()) now = Math.max(now, poses.newest?.time ?? 0);
  return now - (client.welcome?.limits?.historySeconds ?? 1) + client.roundTrip + MARGIN;
}

export interface Aim {
  ray: Ray;
  spot?: Spot;
  shown: CharacterView[];
  /** That at which the level is drawn. */
  time: number;
}

/**
 * The room may have forgotten the moment of the press by the release. So the shot goes at the spot
 * of the body that was pressed, where and when that is drawn now.
 */
export async function shoot(client: Client, aim: Aim, labels: HitLabels): Promise<void> {
  const { spot, time } = aim;
  const target = spot?.follow();
  const ray = target ? aim.ray.clone().lookAt(target) : aim.ray;
  const nearest = aim.shown
    .map((it) => ({ it, distance: ray.distanceSqToPoint(it.placeOf(0)) }))
    .sort((a, b) => a.distance - b.distance)
    .slice(0, MOST_TIMED);
  const dealsHits = client.welcome?.role === Role.AUTHORITY;
  const shot = {
    origin: [...ray.origin],
    direction: [...ray.direction],
    range: SHOT_METRES + (target?.distanceTo(ray.origin) ?? 0),
    meetsUntrusted: true,
    timed: nearest.map(({ it }) => it.character.id),
    times: nearest.map(({ it }) => it.time ?? 0),
    strength: dealsHits ? SHOT_DEGREES : 0,
  };
  if (target) labels.ripple(target);
  let verdict = await client.shoot({ ...shot, time });
  // Only the level's time can expire; a character's own is met at the start of the history.
  if (verdict.status === Status.EXPIRED) verdict = await client.shoot(shot);
  if (verdict.status !== Status.OK) throw new Error(verdict.message);

  const contact = verdict.contacts.at(0);
  const point = contact ? new Vector3().fromArray(contact.point) : target;
  if (!point) return;
  if (!contact) labels.note(spot?.characterView.hitboxes.length ? 'miss' : 'no hitboxes', point);
  else if (contact.piece) labels.note(contact.piece, point);
  else if (!dealsHits) labels.note(`would hit ${contact.bone}`, point);
}

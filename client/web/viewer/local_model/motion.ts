// Something for a dropped model to do, so that there is motion for its stack to follow.
import type { VRM, VRMHumanBoneName } from '@pixiv/three-vrm';
import { AnimationMixer } from 'three';
import type { GLTF } from 'three/addons/loaders/GLTFLoader.js';
import { vrmOf } from '../scene/models.js';

const SWAY_SECONDS = 1.6;

function dance({ humanoid, meta }: VRM, phase: number): void {
  const sway = Math.sin(phase);
  // VRM 0.x faces the other way.
  const flip = meta.metaVersion === '0' ? -1 : 1;
  const turn = (bone: VRMHumanBoneName, y: number, z: number) =>
    humanoid.getNormalizedBoneNode(bone)?.rotation.set(0, y, flip * z);
  turn('hips', 0.45 * Math.cos(phase), 0);
  turn('spine', 0.2 * Math.cos(phase), 0.16 * sway);
  turn('head', -0.3 * Math.cos(phase), 0.2 * sway);
  turn('leftUpperArm', -0.2, -0.9 + 0.35 * sway);
  turn('rightUpperArm', 0.2, 0.9 + 0.35 * sway);
  turn('leftLowerArm', -0.7, 0);
  turn('rightLowerArm', 0.7, 0);
}

/** Its own walk or first animation; else a dance; else it is swayed whole. Takes seconds. */
export function motionOf(gltf: GLTF): (time: number) => void {
  const { animations, scene } = gltf;
  const clip = animations.find(({ name }) => /^walk/i.test(name)) ?? animations.at(0);
  if (clip) {
    const mixer = new AnimationMixer(scene);
    mixer.clipAction(clip).play();
    return (time) => mixer.setTime(time);
  }
  const vrm = vrmOf(gltf);
  return (time) => {
    const phase = (2 * Math.PI * time) / SWAY_SECONDS;
    if (vrm) dance(vrm, phase);
    else scene.rotation.z = 0.2 * Math.sin(phase);
  };
}

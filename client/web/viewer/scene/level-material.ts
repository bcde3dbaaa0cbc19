import {
  BackSide,
  DoubleSide,
  MeshLambertMaterial,
  Vector3,
  type WebGLProgramParametersWithUniforms,
} from 'three';

/** A line for each metre, which fades before the lines run together, and slopes paler than floors. */
const GRID = `
  vec3 place = cameraPosition - vViewPosition * mat3(viewMatrix);
  vec3 pixel = max(fwidth(place), 1e-5);
  vec3 facing = abs(normalize(cross(dFdx(place), dFdy(place))));
  vec3 line = clamp(1.0 - abs(fract(place + 0.5) - 0.5) / pixel, 0.0, 1.0)
    * step(facing, vec3(0.7)) * clamp(1.0 - 8.0 * pixel, 0.0, 1.0);
  diffuseColor.rgb *= (1.0 + 0.45 * max(line.x, max(line.y, line.z)))
    * mix(0.75, 3.0, length(facing.xz));
`;

/**
 * Leaves out three pixels in four of what stands between the camera and its target. Floors stay,
 * and so does what is below the target's knees, such as the stairs that it stands on.
 */
const WINDOW = `
  vec3 sight = target - cameraPosition;
  float share = dot(place - cameraPosition, sight) / dot(sight, sight);
  float aside = distance(place, cameraPosition + share * sight);
  float radius = min(0.24 * length(sight), 2.5);
  bool isGround = place.y < min(target.y - (facing.y > 0.7 ? 0.0 : 0.5), cameraPosition.y);
  bool isInTheWay = share < 1.0 - 0.3 / length(sight) && aside < share * radius;
  if (isInTheWay && !isGround && ((int(gl_FragCoord.x) | int(gl_FragCoord.y)) & 1) == 1) discard;
`;

export class LevelMaterial extends MeshLambertMaterial {
  /** In the world. */
  readonly target = new Vector3();

  constructor() {
    super({ color: '#5c667f', flatShading: true, side: DoubleSide, shadowSide: BackSide });
  }

  override onBeforeCompile(shader: WebGLProgramParametersWithUniforms): void {
    const colour = '#include <color_fragment>';
    shader.uniforms.target = { value: this.target };
    shader.fragmentShader = `uniform vec3 target;\n${shader.fragmentShader}`.replace(
      colour,
      colour + GRID + WINDOW,
    );
  }
}

// What client/web/wasm exports, where each is described. C gives a bool back as 0 or 1.

/** An address in the module's memory, or 0 for none. */
export type Pointer = number;

export interface Calls {
  memory: WebAssembly.Memory;
  _initialize(): void;
  errorAddress(): Pointer;
  poseAddress(index: number): Pointer;
  reserve(size: number): Pointer;
  clear(): void;

  rigRead(rig: Pointer, size: number): void;
  tableCreate(rig: Pointer, size: number): Pointer;
  tableDestroy(table: Pointer): void;
  tableFingerprint(table: Pointer): number;
  tableWeight(table: Pointer, place: number, which: number): number;
  encoderCreate(
    table: Pointer,
    precision: number,
    tickRate: number,
    history: number,
    bones: Pointer,
    boneCount: number,
  ): Pointer;
  encoderDestroy(encoder: Pointer): void;
  encoderPush(encoder: Pointer, boneCount: number, byTick: boolean): void;
  encoderWrite(encoder: Pointer, receipt: number): number;
  decoderCreate(table: Pointer, history: number): Pointer;
  decoderDestroy(decoder: Pointer): void;
  decoderReceipt(decoder: Pointer): number;
  decoderRead(decoder: Pointer, bytes: Pointer, size: number, rigBones: number): number;

  playheadCreate(minDelay: number, maxDelay: number): Pointer;
  playheadDestroy(playhead: Pointer): void;
  playheadObserve(playhead: Pointer, previous: number, time: number, arrival: number): void;
  playheadAdvance(playhead: Pointer, now: number): number;
  playheadDelay(playhead: Pointer): number;
  playheadWaited(playhead: Pointer): number;
  playheadEarliest(playhead: Pointer): number;
  bufferCreate(playhead: Pointer, capacity: number, maxHold: number): Pointer;
  bufferDestroy(buffer: Pointer): void;
  bufferPush(buffer: Pointer, time: number, jumpTick: number, arrival: number): number;
  bufferSample(buffer: Pointer, time: number): number;
  bufferDraw(buffer: Pointer, now: number): number;
  bufferTimeNear(buffer: Pointer, time: number, isAfter: boolean): number;
  bufferDelay(buffer: Pointer): number;
  mix(boneCount: number, share: number): void;
  clockCreate(isLive: boolean, roomTime: number, now: number): Pointer;
  clockDestroy(clock: Pointer): void;
  clockHear(clock: Pointer, roomTime: number, askedAt: number, now: number): number;
  clockRead(clock: Pointer, now: number): number;
  clockRoundTrip(clock: Pointer): number;

  characterCommands(path: Pointer, name: Pointer): void;
  characterImport(path: Pointer, unit: number, hitboxes: boolean, springs: boolean): number;
  levelCommands(path: Pointer): void;
  eventMessage(path: Pointer, text: Pointer): void;
  clipCreate(rigPath: Pointer, path: Pointer, animation: Pointer, unit: number): Pointer;
  clipDestroy(clip: Pointer): void;
  clipDuration(clip: Pointer): number;
  clipSample(clip: Pointer, tick: number): number;

  sessionOpen(
    url: Pointer,
    room: Pointer,
    token: Pointer,
    role: number,
    clock: number,
    tickRate: number,
    waits: boolean,
    precision: number,
    exactFrames: boolean,
    addedLag: number,
  ): Pointer;
  sessionClose(session: Pointer): void;
  sessionApply(session: Pointer, command: Pointer, size: number, isOptional: boolean): void;
  sessionRenew(session: Pointer, token: Pointer): void;
  sessionUpdate(session: Pointer, now: number): number;
  sessionCounts(session: Pointer): void;
  sessionShoot(session: Pointer, query: Pointer, size: number): number;
  sessionNext(session: Pointer): number;
  avatarCreate(
    session: Pointer,
    profile: Pointer,
    character: number,
    owner: number,
    skeleton: Pointer,
    skeletonSize: number,
    metadata: Pointer,
    metadataSize: number,
  ): Pointer;
  avatarDestroy(avatar: Pointer): void;
  avatarCharacter(avatar: Pointer): number;
  avatarBoneCount(session: Pointer, avatar: Pointer): number;
  avatarSetInput(avatar: Pointer, hasBones: boolean): void;
  avatarSet(avatar: Pointer, variable: Pointer, value: Pointer, size: number): void;
  avatarSend(avatar: Pointer, event: Pointer, size: number): void;
  avatarDraw(session: Pointer, avatar: Pointer): number;
}

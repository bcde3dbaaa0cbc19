export { Avatar, type AvatarOptions } from './avatar.js';
export type { Model } from './model.js';

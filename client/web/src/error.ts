import { type Failure, Status } from './schema.js';

/** A refusal or a failure, in the same terms as the C API's. */
export class SinewError extends Error {
  override readonly name = 'SinewError';

  constructor(
    readonly status: Status,
    /** The place, such as "stack.hair.chains.0.drag"; may be empty. */
    readonly field: string,
    /** The message without the field. */
    readonly reason: string,
  ) {
    super(field ? `${field}: ${reason}` : reason);
  }

  static of(failure: Failure | undefined): SinewError {
    return failure
      ? new SinewError(failure.status, failure.field, failure.message)
      : new SinewError(Status.PROTOCOL, '', 'the server gave no reason');
  }

  /** Anything that was thrown, with that status unless it has one. */
  static from(thrown: unknown, status: Status): SinewError {
    if (thrown instanceof SinewError) return thrown;
    return new SinewError(status, '', thrown instanceof Error ? thrown.message : String(thrown));
  }
}

export function invalid(field: string, reason: string): SinewError {
  return new SinewError(Status.INVALID, field, reason);
}

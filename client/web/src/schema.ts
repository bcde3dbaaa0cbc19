// Every message of the protocol, as generated from proto/sinew/v1.
export * from './generated/sinew/v1/command_pb.js';
export * from './generated/sinew/v1/definition_pb.js';
export * from './generated/sinew/v1/event_pb.js';
export * from './generated/sinew/v1/frame_pb.js';
export * from './generated/sinew/v1/level_pb.js';
export * from './generated/sinew/v1/news_pb.js';
export * from './generated/sinew/v1/query_pb.js';
export * from './generated/sinew/v1/read_pb.js';
export * from './generated/sinew/v1/session_pb.js';
export * from './generated/sinew/v1/value_pb.js';

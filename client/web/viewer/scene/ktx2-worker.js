// Runs three.js's transcoder, whose blob's address is this worker's name. See decoders.ts.
importScripts(self.name);

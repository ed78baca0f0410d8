declare module 'lz4js' {
  /** The most bytes that the frame can hold. */
  export function decompressBound(frame: Uint8Array): number;
  /** Returns the frame's true size, and writes as much as fits. */
  export function decompressFrame(frame: Uint8Array, into: Uint8Array): number;
}

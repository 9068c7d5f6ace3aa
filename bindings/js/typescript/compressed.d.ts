// The build turns such a file into its bytes.
declare module "*.zst" {
  const bytes: Uint8Array;
  export default bytes;
}

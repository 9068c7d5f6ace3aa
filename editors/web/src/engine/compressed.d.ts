// The build turns such a file into base64.
declare module "*.gz" {
  const base64: string;
  export default base64;
}

// Serves `dist` to this computer alone, on the first free port from 8000.

import { context } from "esbuild";

const { port } = await (await context({})).serve({ servedir: "dist", host: "127.0.0.1" });
console.log(`The playground is at http://127.0.0.1:${String(port)}/`);

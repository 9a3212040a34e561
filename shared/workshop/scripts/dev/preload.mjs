// Loaded first by every Node process of the site's script.

import { register } from "node:module";
import { isMainThread } from "node:worker_threads";

if (isMainThread) register("./loader.mjs", import.meta.url);

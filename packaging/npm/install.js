// Replaces `bin/harness` with the native binary, since the hook runs on every call and a launcher would slow it.
const fs = require("node:fs");
const path = require("node:path");

// pnpm and Yarn may have written a script of their own that gives `bin/harness` to a shell, which cannot read a binary.
if (/^(pnpm|yarn)\//.test(process.env.npm_config_user_agent ?? "")) process.exit(0);

const native = `${require("./package.json").name}-${process.platform}-${process.arch}`;
const command = path.join(__dirname, "bin", "harness");
try {
  // The launcher may be a hard link into a shared store, so it is replaced and not overwritten.
  fs.copyFileSync(require.resolve(`${native}/bin/harness`), `${command}.new`);
  fs.renameSync(`${command}.new`, command);
} catch (error) {
  if (error.code !== "MODULE_NOT_FOUND") throw error;
  console.error(`error: the package ${native}, which holds the binary, is missing; help: install it too, and do not omit optional dependencies`);
  process.exit(1);
}

// .ci/lint-scripts runs this from the repository's root, to which the paths are relative.
import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["**/node_modules/", ".cache/", "report/page/"] },
  js.configs.recommended,
  { files: ["**/*.{cjs,mjs}"], languageOptions: { globals: globals.node } },
];

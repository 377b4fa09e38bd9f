// .ci/lint-scripts runs this from the repository's root, to which the paths are relative.
import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["**/node_modules/", ".cache/"] },
  js.configs.recommended,
  { files: ["**/*.{cjs,mjs}"], languageOptions: { globals: globals.node } },
  { files: ["report/page/*"], languageOptions: { globals: globals.browser } },
  { files: ["report/page/page.js"], languageOptions: { sourceType: "script" } },
];

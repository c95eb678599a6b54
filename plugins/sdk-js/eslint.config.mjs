// For scripts/lint-guests.sh.

import js from "@eslint/js";

export default [
  { ignores: ["node_modules/", "!**/.greenroom/"] },
  js.configs.recommended,
  {
    languageOptions: { globals: { console: "readonly" } },
    rules: {
      eqeqeq: "error",
      "no-shadow": "error",
      // A plugin's functions name every argument that they get.
      "no-unused-vars": ["error", { args: "none" }],
      "no-var": "error",
      "prefer-const": "error",
    },
  },
];

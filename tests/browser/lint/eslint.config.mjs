// For scripts/browser-lint.sh.

import js from "@eslint/js";

const MARKUP = "text is only ever added as a text node; see dom.js";

export default [
  { ignores: ["node_modules/"] },
  js.configs.recommended,
  {
    rules: {
      eqeqeq: "error",
      "no-eval": "error",
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML", "srcdoc"].map((property) => ({
          property,
          message: MARKUP,
        })),
      ],
      "no-shadow": "error",
      // tsc knows the globals.
      "no-undef": "off",
      "no-var": "error",
      "prefer-const": ["error", { destructuring: "all" }],
    },
  },
];

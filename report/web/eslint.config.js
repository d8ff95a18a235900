// Lints every script but the older ones, which are listed here.
import js from "@eslint/js";
import globals from "globals";

export default [
  {
    ignores: [
      "{atlas,build,data,library,main,panel,save,table,tooltip,words}.js",
      "charts/{adjacency,bars,core,course,hubs,loadings,maps,simplex,spectrum}.js",
    ],
  },
  js.configs.recommended,
  { languageOptions: { globals: globals.browser }, rules: { eqeqeq: ["error", "smart"], "no-var": "error", "prefer-const": "error" } },
];

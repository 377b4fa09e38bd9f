// Node loads this before the program, through NODE_OPTIONS. That is the
// program's own Node, so the hooks keep to what old releases have.
"use strict";

for (const part of ["./callsites.cjs", "./redirect.cjs"]) {
  try {
    require(part).install();
  } catch {
    // The program must run, with or without us.
  }
}

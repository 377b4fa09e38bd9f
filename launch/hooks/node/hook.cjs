// Node loads this before the program, through NODE_OPTIONS.
"use strict";

for (const part of ["./callsites.cjs", "./redirect.cjs"]) {
  try {
    require(part).install();
  } catch {
    // The program must run, with or without us.
  }
}

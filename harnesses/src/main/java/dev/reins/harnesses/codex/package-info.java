@NullMarked
package dev.reins.harnesses.codex;

import org.jspecify.annotations.NullMarked;

@NullMarked
package dev.reins.launcher.artifacts;

import org.jspecify.annotations.NullMarked;

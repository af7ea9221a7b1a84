@NullMarked
package dev.reins.launcher.snapshots;

import org.jspecify.annotations.NullMarked;

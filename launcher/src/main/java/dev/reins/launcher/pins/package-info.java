@NullMarked
package dev.reins.launcher.pins;

import org.jspecify.annotations.NullMarked;

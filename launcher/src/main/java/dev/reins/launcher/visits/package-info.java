@NullMarked
package dev.reins.launcher.visits;

import org.jspecify.annotations.NullMarked;

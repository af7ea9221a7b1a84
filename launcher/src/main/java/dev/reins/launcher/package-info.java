@NullMarked
package dev.reins.launcher;

import org.jspecify.annotations.NullMarked;

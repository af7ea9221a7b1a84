@NullMarked
package dev.reins.launcher.meter;

import org.jspecify.annotations.NullMarked;

@NullMarked
package dev.reins.launcher.scripted;

import org.jspecify.annotations.NullMarked;

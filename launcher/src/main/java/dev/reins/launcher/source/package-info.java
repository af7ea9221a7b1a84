@NullMarked
package dev.reins.launcher.source;

import org.jspecify.annotations.NullMarked;

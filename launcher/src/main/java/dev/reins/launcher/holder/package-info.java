@NullMarked
package dev.reins.launcher.holder;

import org.jspecify.annotations.NullMarked;

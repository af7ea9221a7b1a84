@NullMarked
package dev.reins.schemas;

import org.jspecify.annotations.NullMarked;

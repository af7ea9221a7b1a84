@NullMarked
package dev.reins.harnesses.acp;

import org.jspecify.annotations.NullMarked;

@NullMarked
package dev.reins.gateway;

import org.jspecify.annotations.NullMarked;
